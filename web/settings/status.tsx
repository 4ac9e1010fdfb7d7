// What really runs here, found by trying it.

import { CircleAlert, CircleCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Verification } from "../../worker/workspace/verify.ts";
import { engine } from "../engine.ts";
import { never, useAnswer, useStore } from "../hooks.ts";
import { counted, strings } from "../language.ts";
import { device } from "../offline/device.ts";
import { Spinner } from "../parts/empty.tsx";
import { nameOfAuthor, sizeOf } from "../parts/formats.tsx";
import { attempt } from "../parts/toasts.tsx";
import { t as terminal } from "../terminal/strings.ts";
import { Group, Item } from "./rows.tsx";

const t = strings({
  here: ["What runs here", "此处实际运行的内容"],
  core: ["Core", "内核"],
  build: (version: string, size: string) => [
    `Bothy ${version}, ${size} of WebAssembly`,
    `Bothy ${version}，WebAssembly ${size}`,
  ],
  translator: ["Translator", "翻译器"],
  translatorOn: (count: number) => [
    `It turned the self-test's x86-64 code into ${counted(count, "module")} of WebAssembly.`,
    `它把自检中的 x86-64 代码翻译成了 ${count} 个 WebAssembly 模块。`,
  ],
  translatorOff: ["Every instruction of the self-test was interpreted.", "自检中的所有指令都是解释执行的。"],
  translatorUnknown: ["No command could be run to try it.", "无法运行命令，因此未能测试。"],
  on: ["On", "已开启"],
  off: ["Off", "已关闭"],
  unknown: ["Unknown", "未知"],
  data: ["Where data lives", "数据位置"],
  inBrowser: (origin: string) => [`In this browser, for ${origin}`, `在此浏览器中，属于 ${origin}`],
  inFolder: (folder: string, origin: string) => [
    `Files in your folder ${folder}; history in this browser, for ${origin}`,
    `文件在你的文件夹 ${folder} 中；历史在此浏览器中，属于 ${origin}`,
  ],
  persistent: ["Persistent", "永久保留"],
  notPersistent: ["Not persistent", "非永久保留"],
  offline: ["The app with no network", "离线使用应用"],
  offlineKept: ["A service worker holds its files.", "Service Worker 已保存应用文件。"],
  offlineNotKept: [
    "No service worker holds its files yet. A private window may allow none.",
    "应用文件尚未由 Service Worker 保存。无痕窗口可能不支持此功能。",
  ],
  network: ["The sandbox's network", "沙箱网络"],
  chain: ["This workspace's history", "此工作区的历史"],
  chainAbout: ["Checks the chain of receipts, and every stored content.", "校验回执链及所有已存储的内容。"],
  check: ["Check", "校验"],
  sound: (commits: number, contents: number) => [
    `Sound: ${counted(commits, "commit")} and ${counted(contents, "content")}.`,
    `完好：${commits} 次提交，${contents} 份内容。`,
  ],
  selfTest: ["Self-test", "自检"],
  selfTestAbout: ["It runs now, in a workspace that is then thrown away.", "现场运行，所用的临时工作区随后即被丢弃。"],
  again: ["Run again", "再次运行"],
  running: ["Running…", "正在运行…"],
  passed: ["Passed", "通过"],
  failed: ["Failed", "失败"],
  commit: ["A write lands, with a receipt", "写入成功并留下回执"],
  merge: ["A stale edit to another line is merged", "基于旧版本、位于其他行的编辑被合并"],
  conflict: ["A stale edit to the same line overwrites nothing", "基于旧版本、位于同一行的编辑不会覆盖任何内容"],
  command: ["A Linux program runs, and what it wrote lands", "Linux 程序得以运行，其写入的内容被提交"],
  undo: ["Undo reverses it", "撤销可以还原它"],
  verify: ["The chain of receipts verifies", "回执链校验通过"],
  receipts: ["Its receipts", "自检回执"],
  head: (hash: string) => [`The chain ends at ${hash}`, `回执链末端为 ${hash}`],
});

const tag = (isGood: boolean, label: string): ReactNode => (
  <span className={isGood ? "tag added" : "tag warning"}>{label}</span>
);

function translatorWords(translations: number | undefined): { state: string; about: string } {
  if (translations) return { state: t.on, about: t.translatorOn(translations) };
  if (translations === 0) return { state: t.off, about: t.translatorOff };
  return { state: t.unknown, about: t.translatorUnknown };
}

export function Status(): ReactNode {
  const { isAppKept = false, isPersistent = false } = useStore(device);
  const [round, setRound] = useState(0);
  const [verified, setVerified] = useState<Verification>();
  const facts = useAnswer(() => engine.machine.facts(), "", never);
  const latest = useAnswer(async () => ({ round, ...(await engine.machine.selfTest()) }), round, never);
  const test = latest?.round === round ? latest : undefined;
  const translations = test?.translations;
  const translator = translatorWords(translations);
  const again = (
    <button type="button" className="button" disabled={!test} onClick={() => setRound(round + 1)}>
      {t.again}
    </button>
  );
  return (
    <>
      <Group title={t.here}>
        {facts && (
          <>
            <Item
              label={t.core}
              about={
                <>
                  {t.build(facts.version, sizeOf(facts.coreBytes))}
                  <br />
                  <code>sha256 {facts.coreDigest}</code>
                </>
              }
            />
            <Item
              label={t.data}
              about={
                <>
                  {facts.folder ? t.inFolder(facts.folder, facts.origin) : t.inBrowser(facts.origin)}
                  <br />
                  <code>{facts.store}</code>
                </>
              }
            >
              {tag(isPersistent, isPersistent ? t.persistent : t.notPersistent)}
            </Item>
          </>
        )}
        <Item label={t.translator} about={test ? translator.about : t.running}>
          {test ? tag(Boolean(translations), translator.state) : <Spinner />}
        </Item>
        <Item label={t.offline} about={isAppKept ? t.offlineKept : t.offlineNotKept}>
          {tag(isAppKept, isAppKept ? t.on : t.off)}
        </Item>
        <Item label={t.network} about={terminal.noNetworkAbout}>
          <span className="tag">{t.off}</span>
        </Item>
        <Item
          label={t.chain}
          about={
            <span role="status">
              {verified ? verified.problems.join(" ") || t.sound(verified.commits, verified.contents) : t.chainAbout}
            </span>
          }
        >
          <button
            type="button"
            className="button"
            onClick={() => attempt(() => engine.machine.verify().then(setVerified))}
          >
            {t.check}
          </button>
        </Item>
      </Group>
      <Group title={t.selfTest} about={t.selfTestAbout} action={again}>
        {!test && <Item icon={<Spinner />} label={t.running} />}
        {test?.checks.map(({ name, failure, timeMs }) => (
          <Item
            key={name}
            icon={failure ? <CircleAlert className="removed" /> : <CircleCheck className="accent" />}
            label={t[name]}
            about={failure}
          >
            <small className="muted">{`${failure ? t.failed : t.passed} · ${Math.round(timeMs)} ms`}</small>
          </Item>
        ))}
      </Group>
      {test && (
        <Group title={t.receipts} about={t.head(test.head?.slice(0, 16) ?? "")}>
          {test.receipts.map(({ id, author, reason, changes: [change] }) => (
            <Item key={id} icon={<span className="tag">{id}</span>} label={reason} about={nameOfAuthor(author)}>
              <code className="muted">
                {[change?.before, change?.after].map((state) => state?.digest?.slice(0, 8) ?? "∅").join(" → ")}
              </code>
            </Item>
          ))}
        </Group>
      )}
    </>
  );
}
