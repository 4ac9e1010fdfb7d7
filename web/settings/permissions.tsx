// What an agent may do, and what the open conversation has been granted besides.

import type { ReactNode, SyntheticEvent } from "react";
import type { Right } from "../../worker/agent/policy/grants.ts";
import type { Settings } from "../../worker/app/settings.ts";
import { t as chat } from "../chat/strings.ts";
import { engine } from "../engine.ts";
import { useAnswer, useStore } from "../hooks.ts";
import { strings } from "../language.ts";
import { attempt } from "../parts/toasts.tsx";
import { view } from "../shell/view.ts";
import { Group, Item, OneOf } from "./rows.tsx";
import { changeSettings } from "./use-settings.ts";

const t = strings({
  defaults: ["New conversations", "新对话"],
  modeAbout: ["What becomes of an agent's changes to files.", "智能体对文件的改动如何处理。"],
  policy: ["What the agent may do", "智能体可以做什么"],
  policyAbout: (title: string) => [`In the open conversation: ${title}`, `适用于当前对话：${title}`],
  allowed: ["Allowed", "允许"],
  review: ["After your review", "经你审阅"],
  ask: ["Asks first", "先询问"],
  refused: ["Never", "禁止"],
  except: (names: string) => [`Granted: ${names}`, `已授权：${names}`],
  grants: ["Grants", "授权"],
  grantsAbout: ["They hold for the open conversation, until you revoke them.", "在当前对话中有效，直到你撤销为止。"],
  grant: ["Grant", "授权"],
  revoke: ["Revoke", "撤销"],
  revokeNamed: (name: string) => [`Revoke ${name}`, `撤销 ${name}`],
  kind: ["Kind of grant", "授权类型"],
  what: ["Host, file or tool", "主机、文件或工具"],
  project: ["This workspace's own settings", "此工作区自带的设置"],
  projectAbout: [
    "What they ask for is ignored until you trust it, and again if it changes.",
    "在你信任之前，其中的请求不会生效；内容变化后需要重新信任。",
  ],
  trust: ["Trust", "信任"],
  distrust: ["Stop trusting", "取消信任"],
});

/** By the ids of the policy's rules. */
const actions = strings({
  read: ["Read files, and run commands in the sandbox", "读取文件，并在沙箱中运行命令"],
  change: ["Change files", "修改文件"],
  "change-hooks": ["Change hooks, settings and other files that run code", "修改钩子、设置及其他会运行代码的文件"],
  "change-secrets": ["Change secret files", "修改机密文件"],
  host: ["Reach public hosts", "访问公网主机"],
  local: ["Reach this computer and its private network", "访问本机及内网"],
  secret: ["Read secret files in commands", "在命令中读取机密文件"],
  tool: ["Call the tools of MCP servers", "调用 MCP 服务器的工具"],
  "git-commit": ["Commit to Git, except on a builder's own branch", "提交到 Git（构建者自己的分支除外）"],
  "git-push": ["Push to a Git remote", "推送到 Git 远程仓库"],
  provider: ["Send the conversation to another provider", "把对话发送给另一家服务商"],
  outside: ["Read or change anything outside the workspace", "读写工作区之外的任何内容"],
});

const KINDS: readonly Right["kind"][] = ["host", "local", "secret", "tool"];
const TONES = { allowed: "added", review: "", ask: "warning", refused: "removed" } as const;

export function Permissions({ settings }: { readonly settings: Settings }): ReactNode {
  const { conversation: run = "" } = useStore(view);
  const found = useAnswer(
    () => Promise.all([engine.runs.policy(run), engine.runs.list()]),
    run,
    ({ type }) => ["settings", "conversations", "changed"].includes(type),
  );
  const [policy, runs] = found ?? [];
  const grant = (event: SyntheticEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const form = event.currentTarget;
    const { kind, name } = Object.fromEntries(new FormData(form));
    attempt(() => engine.runs.grant(run, { kind, name: String(name).trim() } as Right).then(() => form.reset()));
  };
  const { project } = policy ?? {};
  return (
    <>
      <Group title={t.defaults}>
        <OneOf
          label={chat.mode}
          about={t.modeAbout}
          choices={["review", "automatic", "read-only"]}
          nameOf={(mode) => chat[mode]}
          value={settings.mode}
          onChange={(mode) => changeSettings({ mode })}
        />
      </Group>
      {project && project.asks.length > 0 && (
        <Group title={t.project} about={t.projectAbout}>
          <Item label={<span className="verbatim">{project.asks.join("\n")}</span>}>
            <button
              type="button"
              className="button"
              onClick={() => attempt(() => engine.runs.trust(project.isTrusted ? undefined : project.digest))}
            >
              {project.isTrusted ? t.distrust : t.trust}
            </button>
          </Item>
        </Group>
      )}
      <Group title={t.policy} about={t.policyAbout(runs?.find(({ id }) => id === run)?.title ?? chat.newConversation)}>
        {policy?.rules.map(({ id, verdict, except = [] }) => (
          <Item key={id} label={actions[id]} about={except.length > 0 && t.except(except.join(", "))}>
            <span className={`tag ${TONES[verdict]}`}>{t[verdict]}</span>
          </Item>
        ))}
      </Group>
      {run && (
        <Group title={t.grants} about={t.grantsAbout}>
          {policy?.grants.map((right) => (
            <Item key={`${right.kind} ${right.name}`} label={right.name} about={actions[right.kind]}>
              <button
                type="button"
                className="button"
                aria-label={t.revokeNamed(right.name)}
                onClick={() => attempt(() => engine.runs.revoke(run, right))}
              >
                {t.revoke}
              </button>
            </Item>
          ))}
          <form className="item" onSubmit={grant}>
            <select className="field" name="kind" aria-label={t.kind}>
              {KINDS.map((kind) => (
                <option key={kind} value={kind}>
                  {actions[kind]}
                </option>
              ))}
            </select>
            <input
              className="field words"
              name="name"
              aria-label={t.what}
              placeholder={t.what}
              required
              autoCapitalize="none"
            />
            <button type="submit" className="button">
              {t.grant}
            </button>
          </form>
        </Group>
      )}
    </>
  );
}
