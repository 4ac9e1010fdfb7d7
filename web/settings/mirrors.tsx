// Where a guest's package managers look, with well-known mirrors to pick from and a test of how soon each answers.

import { Gauge, Info } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Mirrors as Chosen, Settings } from "../../worker/app/settings.ts";
import { engine } from "../engine.ts";
import { strings } from "../language.ts";
import { Spinner } from "../parts/empty.tsx";
import { attempt } from "../parts/toasts.tsx";
import { t as terminal } from "../terminal/strings.ts";
import { Group } from "./rows.tsx";
import { changeSettings } from "./use-settings.ts";

const t = strings({
  apt: ["Debian packages (apt)", "Debian 软件包（apt）"],
  pip: ["Python packages (pip)", "Python 软件包（pip）"],
  npm: ["Node packages (npm)", "Node 软件包（npm）"],
  usual: ["The program's own default", "程序自带的默认源"],
  official: ["Official", "官方源"],
  tsinghua: ["Tsinghua University", "清华大学"],
  alibaba: ["Alibaba Cloud", "阿里云"],
  tencent: ["Tencent Cloud", "腾讯云"],
  own: ["Another address", "其他地址"],
  testAll: ["Test all", "全部测速"],
  test: (address: string) => [`Test ${address}`, `测试 ${address}`],
  silent: ["No answer", "无响应"],
});

type Kind = keyof Chosen;

const PRESETS = {
  apt: {
    official: "https://ftp.debian.org/debian",
    tsinghua: "https://mirrors.tuna.tsinghua.edu.cn/debian",
    alibaba: "https://mirrors.aliyun.com/debian",
  },
  pip: {
    official: "https://pypi.org/simple",
    tsinghua: "https://pypi.tuna.tsinghua.edu.cn/simple",
    alibaba: "https://mirrors.aliyun.com/pypi/simple",
  },
  npm: { alibaba: "https://registry.npmmirror.com", tencent: "https://mirrors.cloud.tencent.com/npm" },
} as const;

function MirrorsOf({ kind, chosen }: { readonly kind: Kind; readonly chosen: Chosen }): ReactNode {
  const [times, setTimes] = useState<Record<string, number | "testing" | "silent">>({});
  const presets = Object.entries(PRESETS[kind]) as [
    keyof typeof t & ("official" | "tsinghua" | "alibaba" | "tencent"),
    string,
  ][];
  const value = chosen[kind] ?? "";
  const own = presets.some(([, address]) => address === value) ? "" : value;
  const choose = (address: string): unknown => changeSettings({ mirrors: { ...chosen, [kind]: address || undefined } });
  const test = async (address: string): Promise<void> => {
    setTimes((known) => ({ ...known, [address]: "testing" }));
    const timeMs = await engine.machine.timeMirror(kind, address);
    setTimes((known) => ({ ...known, [address]: timeMs ?? "silent" }));
  };
  const testAll = (): unknown =>
    attempt(() => Promise.all([...presets.map(([, address]) => address), own].filter(Boolean).map(test)));
  const tester = (address: string): ReactNode => {
    const time = times[address];
    return (
      <>
        <span role="status" className={time === "silent" ? "small removed" : "small"}>
          {time === "silent" ? t.silent : typeof time === "number" && `${Math.round(time)} ms`}
        </span>
        <button
          type="button"
          className="icon-button"
          aria-label={t.test(address)}
          title={t.test(address)}
          onClick={() => attempt(() => test(address))}
        >
          {time === "testing" ? <Spinner /> : <Gauge />}
        </button>
      </>
    );
  };
  const option = (label: string, address: string): ReactNode => (
    <div key={label} className="item">
      <label className="words row">
        <input type="radio" name={kind} checked={value === address} onChange={() => choose(address)} />
        <span>
          {label}
          <small>{address}</small>
        </span>
      </label>
      {address && tester(address)}
    </div>
  );
  const action = (
    <button type="button" className="button" onClick={testAll}>
      <Gauge />
      {t.testAll}
    </button>
  );
  return (
    <Group title={t[kind]} action={action}>
      {option(t.usual, "")}
      {presets.map(([name, address]) => option(t[name], address))}
      <div className="item">
        <input
          key={own}
          className="field words"
          type="url"
          aria-label={t.own}
          placeholder={t.own}
          defaultValue={own}
          onBlur={({ target }) => target.value.trim() !== own && choose(target.value.trim())}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && choose(currentTarget.value.trim())}
        />
        {own && tester(own)}
      </div>
    </Group>
  );
}

export function Mirrors({ settings }: { readonly settings: Settings }): ReactNode {
  return (
    <>
      <div className="notice calm">
        <Info />
        <p>{terminal.noNetworkAbout}</p>
      </div>
      {(Object.keys(PRESETS) as Kind[]).map((kind) => (
        <MirrorsOf key={kind} kind={kind} chosen={settings.mirrors} />
      ))}
    </>
  );
}
