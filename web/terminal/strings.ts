import { strings } from "../language.ts";

export const t = strings({
  terminals: ["Terminals", "终端列表"],
  shell: ["Shell", "终端"],
  newShell: ["New shell", "新建终端"],
  closeNamed: (name: string) => [`Close ${name}`, `关闭 ${name}`],
  restart: ["Start again", "重新启动"],
  hide: ["Hide the terminal", "隐藏终端"],
  input: ["Terminal input. F6 leaves it", "终端输入，按 F6 离开"],
  ended: (code: number) => [
    code === 0 ? "Finished." : `Ended with status ${code}.`,
    code === 0 ? "已结束。" : `已结束，退出码 ${code}。`,
  ],
  noNetwork: ["No network", "无网络"],
  noNetworkAbout: [
    "A browser cannot open connections for a guest, so its network needs a hub's relay. " +
      "Until then, add programs as environments or as files.",
    "浏览器无法替沙箱建立连接，因此沙箱联网需要中枢的中继。在此之前，请以环境或文件的形式添加程序。",
  ],
  lacking: (name: string) => [
    `This needs the ${name} environment, which this site does not offer.`,
    `这需要 ${name} 环境，但本站点没有提供。`,
  ],
  touchKeys: ["Keys that the keyboard lacks", "键盘上没有的按键"],
  left: ["Left", "左"],
  up: ["Up", "上"],
  down: ["Down", "下"],
  right: ["Right", "右"],
  previewPort: (port: number) => [`Preview port ${port}`, `预览端口 ${port}`],
  preview: ["Preview", "预览"],
  port: ["Port", "端口"],
  address: ["Path", "路径"],
  refresh: ["Reload the preview", "重新加载预览"],
  noServer: ["No server is listening", "没有正在监听的服务器"],
  noServerAbout: [
    "Start one in the terminal, and its pages show here, cut off from your data and the network.",
    "在终端中启动一个服务器，它的页面就会显示在这里，并与你的数据和网络隔离。",
  ],
});
