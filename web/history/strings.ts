import { strings } from "../language.ts";

export const t = strings({
  history: ["History", "历史"],
  author: ["Author", "作者"],
  anyone: ["Anyone", "所有作者"],
  run: ["Conversation", "对话"],
  anyRun: ["Any conversation", "所有对话"],
  onlyRun: ["Only this conversation", "只看此对话"],
  undoRun: ["Undo the whole conversation", "撤销整个对话的改动"],
  line: (path: string, line: number) => [`${path}, line ${line}`, `${path} 第 ${line} 行`],
  allFiles: ["Show all files", "显示所有文件"],
  nothing: ["Nothing has changed yet", "还没有任何改动"],
  nothingAbout: [
    "Each save, command and accepted proposal will show here.",
    "每次保存、命令和已接受的提案都会显示在这里。",
  ],
  noneMatch: ["No commit matches", "没有符合条件的提交"],
  clear: ["Clear the filters", "清除筛选"],
  earlier: ["Show earlier", "显示更早的记录"],
  undone: ["Undone", "已撤销"],
  undoing: ["Undoing…", "正在撤销…"],
  undid: ["Undone.", "已撤销。"],
  redo: ["Redo", "重做"],
  undoOf: (reason: string) => [`Undo: ${reason}`, `撤销：${reason}`],
  approvedBy: (name: string) => [`accepted by ${name === "You" ? "you" : name}`, `由${name}接受`],
  andMore: (count: number) => [` and ${count.toLocaleString("en")} more`, ` 及另外 ${count} 个`],
  left: [
    "Some files stay as they are, since undoing would overwrite later work.",
    "部分文件保持不变，因为撤销会覆盖之后的改动。",
  ],
  receipt: (id: string) => [`Receipt ${id}`, `回执 ${id}`],
});
