import { strings } from "../language.ts";

export const t = strings({
  editReason: (path: string) => [`Edit ${path}`, `编辑 ${path}`],
  merged: ["Saved, and merged with someone else's edit.", "已保存，并与他人的改动合并。"],
  proposed: ["Your version waits in the inbox.", "你的版本正在收件箱中等待处理。"],
  behind: ["Someone else has changed this file. Saving merges the two.", "他人已修改此文件，保存时会合并双方的改动。"],
  conflict: ["Someone else changed the same lines", "他人修改了相同的行"],
  conflictAbout: ["Nothing has been saved yet. Take any of their changes with an arrow, or edit your side.", "目前尚未保存。可点击箭头采用对方的改动，或直接编辑你这一侧。"],
  conflictGone: ["The file was deleted or replaced while you were editing it.", "你编辑期间，该文件已被删除或替换。"],
  theirs: ["Theirs, as saved", "对方已保存的版本"],
  yours: ["Yours, as it will be saved", "你的版本（将被保存）"],
  takeTheirs: ["Take their change", "采用对方的改动"],
  discardMine: ["Discard mine", "放弃我的改动"],
  saveMine: ["Save this version", "保存此版本"],
  run: ["Run", "运行"],
  runFile: ["Run this file", "运行此文件"],
  whyLine: ["Who wrote this line, and why", "这一行是谁写的，为什么"],
  mentionLines: ["Mention these lines in the chat", "在对话中提及这些行"],
  find: ["Find and replace", "查找和替换"],
});

/** CodeMirror's own phrases, by their English. */
export const CHINESE_PHRASES = {
  Find: "查找", Replace: "替换", next: "下一个", previous: "上一个", all: "全部", "match case": "区分大小写", regexp: "正则表达式",
  "by word": "全字匹配", replace: "替换", "replace all": "全部替换", close: "关闭", "Go to line": "跳转到行", go: "跳转",
  "current match": "当前匹配", "on line": "所在行", "replaced $ matches": "已替换 $ 处", "replaced match on line $": "已替换第 $ 行的匹配",
  "Fold line": "折叠", "Unfold line": "展开", "folded code": "已折叠的代码", unfold: "展开", "Folded lines": "已折叠的行", "Unfolded lines": "已展开的行", to: "至",
  "Control character": "控制字符", Completions: "补全", "Selection deleted": "已删除所选内容", "$ unchanged lines": "$ 行未改动",
};
