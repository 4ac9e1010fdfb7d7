import { strings } from "../language.ts";

export const t = strings({
  headline: ["Work beside your agents,\non the same files.", "与智能体并肩，\n编辑同一份文件。"],
  about: [
    "Bothy is a workspace for files, spreadsheets and code. " +
      "Nobody overwrites anybody, and every change says who made it and why.",
    "Bothy 是一个处理文件、表格和代码的工作区。谁也不会覆盖谁，每一处改动都写明作者和原因。",
  ],
  trySample: ["Try the sample", "试用示例"],
  startEmpty: ["Start empty", "从空白开始"],
  noAccount: ["No account or key. Your files stay on this device.", "无需账号或密钥，文件只保存在本设备上。"],
  otherLanguage: ["简体中文", "English"],
  ledger: ["Nothing is overwritten", "不会被覆盖"],
  ledgerAbout: [
    "Each change is checked against the version that it started from, gets a receipt, and can be undone.",
    "每次改动都会与它所依据的版本核对，留下回执，并且可以撤销。",
  ],
  linux: ["Real Linux, in the page", "网页里的真正 Linux"],
  linuxAbout: [
    "Agents run Debian's own programs in a sandbox. What they write waits for your review.",
    "智能体在沙箱中运行 Debian 原版程序，它写下的内容会等你审阅。",
  ],
  offline: ["Yours, even offline", "离线也能用"],
  offlineAbout: [
    "Install it on a laptop or a phone. Files, history and the terminal need no network.",
    "可安装到电脑或手机。文件、历史和终端都无需联网。",
  ],
  opening: ["Opening the workspace…", "正在打开工作区…"],
  slow: ["This is taking longer than it should", "加载时间比平时长"],
  slowAbout: ["It is still loading. Check the connection, or reload.", "仍在加载。请检查网络，或重新加载。"],
  failed: ["Bothy could not load", "Bothy 无法加载"],
  failedAbout: [
    "Check the connection, and reload. All that you saved is still there.",
    "请检查网络后重新加载。已保存的内容都还在。",
  ],
  reload: ["Reload", "重新加载"],
  startPage: ["Go to the start page", "返回首页"],
  insecure: ["Bothy needs a secure address", "Bothy 需要安全的地址"],
  insecureAbout: [
    "Browsers keep a workspace only for a page that came over https, or from localhost. " +
      "Open this address with https://, or run Bothy on this device and use http://localhost.",
    "浏览器只为通过 https 或 localhost 打开的页面保存工作区。" +
      "请改用 https:// 打开此地址，或在本设备上运行 Bothy 并使用 http://localhost。",
  ],
  unknown: ["That workspace is not in this browser", "此浏览器中没有该工作区"],
  unknownAbout: ["It was deleted, or belongs to another browser or device.", "它已被删除，或属于其他浏览器或设备。"],
  lapsed: (name: string) => [`Access to ${name} has lapsed`, `对 ${name} 的访问权限已失效`],
  lapsedAbout: [
    "The browser asks again before a page may use a folder of yours.",
    "网页再次使用你的文件夹之前，浏览器需要重新征得你的同意。",
  ],
  allow: ["Allow access", "允许访问"],
  sampleName: ["Sample", "示例"],
  firstName: ["My workspace", "我的工作区"],
});
