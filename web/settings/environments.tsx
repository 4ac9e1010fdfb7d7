// The environments on offer: to download, with progress, to cancel and to remove.

import { CircleCheck, Package } from "lucide-react";
import type { ReactNode } from "react";
import type { ListedEnvironment } from "../../worker/app/environments.ts";
import { engine } from "../engine.ts";
import { useAnswer } from "../hooks.ts";
import { strings } from "../language.ts";
import { keepEnvironments } from "../offline/device.ts";
import { sizeOf } from "../parts/formats.tsx";
import { Problem } from "../parts/problem.tsx";
import { words } from "../parts/strings.ts";
import { attempt } from "../parts/toasts.tsx";
import { Group, Item } from "./rows.tsx";
import { sectionNames } from "./section.ts";

const t = strings({
  about: [
    "The Debian programs that commands can run. One that is downloaded works offline; the rest load as they are used.",
    "命令可以运行的 Debian 程序。下载后即可离线使用，未下载的会在使用时按需加载。",
  ],
  download: ["Download", "下载"],
  downloading: (name: string) => [`Downloading ${name}`, `正在下载 ${name}`],
  kept: ["On this device", "已在本设备上"],
  lacking: (names: string) => [
    `This site does not offer ${names}, or cannot be reached.`,
    `本站点未提供 ${names}，或当前无法访问。`,
  ],
  package: (name: string) => [`Debian's package ${name}`, `Debian 软件包 ${name}`],
});

const contents = strings({
  base: ["bash, coreutils, grep, sed, awk and other everyday tools", "bash、coreutils、grep、sed、awk 等常用工具"],
  python: ["Python 3 with pip, venv and pytest", "Python 3，含 pip、venv 和 pytest"],
  data: ["Python 3 with pandas and openpyxl", "Python 3，含 pandas 和 openpyxl"],
  node: ["Node.js with npm", "Node.js 和 npm"],
  bun: ["Bun, for JavaScript and TypeScript", "Bun，用于 JavaScript 和 TypeScript"],
  go: ["Go", "Go"],
  rust: ["rustc and Cargo", "rustc 和 Cargo"],
  java: ["OpenJDK", "OpenJDK"],
  c: ["gcc, make and the C library's headers", "gcc、make 和 C 标准库头文件"],
  git: ["Git", "Git"],
});

function Environment({ name, compressedBytes, kept, progress }: ListedEnvironment): ReactNode {
  const holds = Object.hasOwn(contents, name) ? contents[name as keyof typeof contents] : t.package(name);
  const whenIdle = kept ? "remove" : "download";
  const act = progress === undefined ? whenIdle : "cancel";
  const label = { cancel: words.cancel, remove: words.remove, download: t.download }[act];
  const icon = kept ? (
    <CircleCheck className="accent" role="img" aria-hidden={false} aria-label={t.kept} />
  ) : (
    <Package className="muted" />
  );
  return (
    <Item icon={icon} label={name} about={`${holds} · ${sizeOf(compressedBytes)}`}>
      {progress !== undefined && <progress aria-label={t.downloading(name)} value={progress} />}
      <button
        type="button"
        className={act === "download" ? "button" : "button quiet"}
        aria-label={`${label} ${name}`}
        onClick={() => attempt(() => engine.environments[act](name))}
      >
        {label}
      </button>
    </Item>
  );
}

export function Environments(): ReactNode {
  const {
    environments = [],
    lacking = [],
    problem,
  } = useAnswer(
    () => engine.environments.list(),
    "",
    ({ type }) => type === "environments",
  ) ?? {};
  return (
    <>
      {lacking.length > 0 && (
        <Problem
          error={{ code: "environment-unreachable", message: `${t.lacking(lacking.join(", "))} ${problem ?? ""}` }}
        >
          <button type="button" className="button" onClick={keepEnvironments}>
            {words.tryAgain}
          </button>
        </Problem>
      )}
      <Group title={sectionNames.environments} about={t.about}>
        {environments.map((environment) => (
          <Environment key={environment.name} {...environment} />
        ))}
      </Group>
    </>
  );
}
