// How much is stored, whether the browser has agreed to keep it, and ways to make it safe or smaller.

import { CircleCheck, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { engine, workspace } from "../engine.ts";
import { t as files } from "../files/strings.ts";
import { exportEntry } from "../files/transfers.ts";
import { useAnswer, useStore } from "../hooks.ts";
import { strings } from "../language.ts";
import { askToPersist, device, IS_IOS, isInstalled } from "../offline/device.ts";
import { confirm } from "../parts/dialogs.tsx";
import { sizeOf } from "../parts/formats.tsx";
import { attempt, toast } from "../parts/toasts.tsx";
import { Group, Item } from "./rows.tsx";
import { showSettings } from "./section.ts";

const t = strings({
  safety: ["Keeping your work", "保护你的工作"],
  persistent: ["The browser has agreed to keep this storage", "浏览器已同意永久保留这些数据"],
  persistentAbout: ["Clearing the site's data still deletes it.", "手动清除网站数据仍会删除它们。"],
  notPersistent: ["The browser may clear this storage when space is short", "空间不足时，浏览器可能清除这些数据"],
  onlyCopy: [
    "It holds the only copy of your files. Install the app, or export them now and then.",
    "这是你文件的唯一副本。请安装应用，或定期导出。",
  ],
  onlyHistory: [
    "Your files are in your own folder, but their history is here.",
    "文件在你自己的文件夹中，但历史保存在这里。",
  ],
  ask: ["Ask to keep it", "请求永久保留"],
  declined: [
    "The browser declined. It usually agrees once the app is installed or bookmarked.",
    "浏览器拒绝了请求。安装应用或加入书签后，它通常会同意。",
  ],
  install: ["Install the app", "安装应用"],
  installAbout: ["It gets a window of its own, and opens with no network.", "它会拥有独立的窗口，离线也能打开。"],
  installOnIos: [
    "Tap Share, and then Add to Home Screen. The app has storage of its own, so export your files and import them there.",
    "轻点“共享”，再选“添加到主屏幕”。应用有独立的存储，请先导出文件，再在应用中导入。",
  ],
  copy: ["A copy of the files", "文件副本"],
  copyAbout: ["Without history, secret files or Git's metadata.", "不含历史、机密文件和 Git 元数据。"],
  used: ["Storage used", "已用存储"],
  total: ["All workspaces, and the app", "所有工作区及应用本身"],
  of: (used: string, quota: string) => [`${used} of ${quota}`, `${used} / ${quota}`],
  unknown: ["This browser does not say", "此浏览器未提供该信息"],
  environments: ["Environments", "环境"],
  manage: ["Manage", "管理"],
  installed: ["Installed by commands", "命令安装的内容"],
  installedAbout: [
    "Programs, node_modules, .venv and the home folder of this workspace's sandbox.",
    "此工作区沙箱中的程序、node_modules、.venv 和主目录。",
  ],
  reset: ["Reset", "重置"],
  resetTitle: ["Reset the sandbox?", "重置沙箱？"],
  resetAbout: [
    "Its terminals end, and all that commands have installed is removed. Your files and history stay.",
    "所有终端都会结束，命令安装的内容将被移除。你的文件和历史不受影响。",
  ],
});

function button(label: string, act: () => unknown): ReactNode {
  return (
    <button type="button" className="button" onClick={() => attempt(act)}>
      {label}
    </button>
  );
}

export function Storage(): ReactNode {
  const { isPersistent, install } = useStore(device);
  const [resets, setResets] = useState(0);
  const storage = useAnswer(() => engine.machine.storage(), resets);
  const { usedBytes, quotaBytes } = storage ?? {};
  const reset = async (): Promise<void> => {
    if (!(await confirm(t.resetTitle, t.resetAbout, t.reset))) return;
    await engine.machine.resetInstalled();
    setResets(resets + 1);
  };
  return (
    <>
      <Group title={t.safety}>
        {isPersistent ? (
          <Item icon={<CircleCheck className="accent" />} label={t.persistent} about={t.persistentAbout} />
        ) : (
          <Item
            icon={<TriangleAlert className="warning" />}
            label={t.notPersistent}
            about={workspace.folder ? t.onlyHistory : t.onlyCopy}
          >
            {button(t.ask, async () => (await askToPersist()) || toast(t.declined))}
          </Item>
        )}
        {!isInstalled() && (install || IS_IOS) && (
          <Item label={t.install} about={IS_IOS ? t.installOnIos : t.installAbout}>
            {install && button(t.install, install)}
          </Item>
        )}
        <Item label={t.copy} about={t.copyAbout}>
          {button(files.exportAll, () => exportEntry("", "folder"))}
        </Item>
      </Group>
      {storage && (
        <Group title={t.used}>
          <Item label={t.total}>
            {usedBytes !== undefined && quotaBytes ? (
              <>
                <progress aria-label={t.used} value={usedBytes} max={quotaBytes} />
                {t.of(sizeOf(usedBytes), sizeOf(quotaBytes))}
              </>
            ) : (
              t.unknown
            )}
          </Item>
          <Item label={t.environments}>
            {sizeOf(storage.environmentsBytes)}
            {button(t.manage, () => showSettings("environments"))}
          </Item>
          <Item label={t.installed} about={t.installedAbout}>
            {sizeOf(storage.installedBytes)}
            {button(t.reset, reset)}
          </Item>
        </Group>
      )}
    </>
  );
}
