import { strings } from "../language.ts";

export const t = strings({
  share: ["Share this workspace…", "共享此工作区…"],
  newRoom: ["New room…", "新建房间…"],
  joinRoom: ["Join a room…", "加入房间…"],
  room: ["Room", "房间"],
  forgetCopyAbout: [
    "This device's copy goes, with any change that has not been sent. The hub keeps the workspace.",
    "将删除此设备上的副本及尚未发送的改动。中枢上的工作区不受影响。",
  ],
  workspaces: ["Workspaces", "工作区"],
  switchTo: (name: string) => [`Switch to ${name}`, `切换到 ${name}`],
  create: ["New workspace", "新建工作区"],
  openFolder: ["Open a folder in place", "就地打开文件夹"],
  openSample: ["Open the sample", "打开示例"],
  rename: ["Rename this workspace", "重命名此工作区"],
  delete: ["Delete this workspace", "删除此工作区"],
  deleteNamed: (name: string) => [`Delete ${name}?`, `删除 ${name}？`],
  deleteAbout: [
    "Its files, history and conversations are destroyed. This cannot be undone, so export what you want to keep.",
    "其中的文件、历史和对话都将被销毁，且无法撤销。请先导出需要保留的内容。",
  ],
  forgetAbout: [
    "Its history and conversations are destroyed. The files stay in your folder.",
    "其历史和对话将被销毁，文件仍保留在你的文件夹中。",
  ],
  folder: ["folder", "文件夹"],
});
