import { counted, strings } from "../language.ts";

export const t = strings({
  owner: ["Owner", "所有者"],
  editor: ["Editor", "编辑者"],
  viewer: ["Viewer", "查看者"],
  join: ["Join", "加入"],
  continue: ["Continue", "继续"],
  joinNamed: (room: string) => [`Join ${room}`, `加入 ${room}`],
  joinAs: (role: string) => [
    `You have been invited to this room. Your role: ${role}.`,
    `你已受邀加入该房间。你的角色：${role}。`,
  ],
  yourName: ["Your name", "你的名字"],
  useCode: ["Sign this device in", "登录此设备"],
  useCodeAbout: [
    "A device link adds this device. A recovery code also signs your other devices out.",
    "设备链接会添加此设备；恢复码还会让你的其他设备退出登录。",
  ],
  recoveryCode: ["Your recovery code", "你的恢复码"],
  recoveryAbout: [
    "Keep it somewhere safe. If you lose your devices, it is the only way back to your rooms and your private conversations.",
    "请妥善保存。如果设备丢失，只有它能找回你的房间和私人对话。",
  ],
  keptIt: ["I have kept it", "我已保存"],
  cannotEnter: ["The hub did not let this device in", "中枢未允许此设备进入"],
  changesWait: (count: number) => [`${counted(count, "change")} to send`, `${count} 项改动待发送`],
});
