import { strings } from "../language.ts";

export const t = strings({
  ready: ["Ready offline", "可离线使用"],
  offline: ["Offline, and working", "已离线，可继续使用"],
  preparing: ["Preparing for offline use", "正在准备离线使用"],
  partly: ["Commands need a download", "运行命令需要先下载"],
  notKept: ["Not kept for offline use", "尚未保存以供离线使用"],
  notPersistent: ["The browser may clear this", "浏览器可能清除这些数据"],
  notPersistentAbout: [
    "This is the only copy, and the browser has not agreed to keep it.",
    "这是唯一的副本，而浏览器尚未同意永久保留它。",
  ],
  update: ["A new version of Bothy is ready.", "Bothy 有新版本可用。"],
  updateWaits: ["It waits until the agent or command has finished.", "待智能体或命令结束后即可更新。"],
  updateNow: ["Update and reload", "更新并重新加载"],
  later: ["Later", "稍后"],
  lapsed: (name: string) => [
    `Access to ${name} has lapsed, so its files cannot be read or saved.`,
    `对 ${name} 的访问权限已失效，无法读取或保存其中的文件。`,
  ],
  allow: ["Allow access", "允许访问"],
});
