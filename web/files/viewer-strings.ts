import { counted, strings } from "../language.ts";

export const t = strings({
  missing: ["This file is gone", "该文件已不存在"],
  missingAbout: [
    "It was deleted or renamed. The trash and the history can bring it back.",
    "它已被删除或重命名，可以从回收站或历史中找回。",
  ],
  folder: ["This is a folder", "这是一个文件夹"],
  "too-large": ["This file is too large to edit here", "文件过大，无法在此编辑"],
  "not-text": ["This file is not UTF-8 text", "该文件不是 UTF-8 文本"],
  damaged: ["This file could not be shown", "无法显示该文件"],
  elsewhere: ["Work on it in the terminal, or export it.", "可以在终端中处理，或将它导出。"],
  export: ["Export", "导出"],
  openTrash: ["Open the trash", "打开回收站"],
  actualSize: ["Actual size", "实际大小"],
  pages: (count: number) => [counted(count, "page"), `共 ${count} 页`],
  page: (number: number) => [`Page ${number}`, `第 ${number} 页`],
  search: ["Search in files", "在文件中搜索"],
  searchAbout: ["Type to find text in every file of the workspace.", "输入文字，在工作区的所有文件中查找。"],
  matchCase: ["Match case", "区分大小写"],
  pattern: ["Regular expression", "正则表达式"],
  found: (lines: number, files: number) => [
    `${counted(lines, "line")} in ${counted(files, "file")}`,
    `${files} 个文件中的 ${lines} 行`,
  ],
  cut: ["There are more. Narrow the search.", "还有更多结果，请缩小搜索范围。"],
  partlyRead: (paths: string) => [
    `Searched only the first 16 MiB of: ${paths}`,
    `仅搜索了以下文件的前 16 MiB：${paths}`,
  ],
  unread: (paths: string) => [`Could not read: ${paths}`, `无法读取：${paths}`],
  noMatches: ["Nothing matches", "没有匹配项"],
  noMatchesAbout: [
    "Try other words. Git's metadata and dependency folders are not searched.",
    "请换个词试试。不会搜索 Git 元数据和依赖文件夹。",
  ],
  trash: ["Trash", "回收站"],
  trashAbout: [
    "Whoever or whatever deleted a file, it can be brought back from here.",
    "无论文件被谁删除，都可以从这里恢复。",
  ],
  trashEmpty: ["The trash is empty", "回收站是空的"],
  restore: ["Restore", "恢复"],
  restoreNamed: (path: string) => [`Restore ${path}`, `恢复 ${path}`],
  showMore: ["Show more", "显示更多"],
});
