// Words that many screens use.

import { strings } from "../language.ts";

export const words = strings({
  cancel: ["Cancel", "取消"],
  close: ["Close", "关闭"],
  save: ["Save", "保存"],
  create: ["Create", "创建"],
  rename: ["Rename", "重命名"],
  remove: ["Remove", "移除"],
  delete: ["Delete", "删除"],
  undo: ["Undo", "撤销"],
  name: ["Name", "名称"],
  more: ["More actions", "更多操作"],
  dismiss: ["Dismiss", "忽略"],
  tryAgain: ["Try again", "重试"],
  reload: ["Reload", "重新加载"],
  loading: ["Loading…", "正在加载…"],
  copy: ["Copy", "复制"],
  copied: ["Copied", "已复制"],
  you: ["You", "你"],
  outside: ["Outside Bothy", "Bothy 之外"],
  assistant: ["Built-in assistant", "内置助手"],
});
