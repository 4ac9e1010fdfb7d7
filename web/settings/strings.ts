import { strings } from "../language.ts";

export const t = strings({
  sections: ["Sections of the settings", "设置分类"],
  appearance: ["Appearance", "外观"],
  screenReader: ["Screen reader in the terminal", "终端的屏幕阅读器支持"],
  screenReaderAbout: ["It reads output aloud, and makes the terminal slower.", "朗读终端输出，但会让终端变慢。"],
  on: ["On", "开"],
  off: ["Off", "关"],
  reasoning: ["Reasoning", "推理过程"],
  reasoningAbout: ["How a model's thinking shows once it has answered.", "模型回答之后，其思考过程的显示方式。"],
  toolCards: ["Tool cards", "工具卡片"],
  toolCardsAbout: ["Which show their output and diffs without a click.", "哪些卡片无需点击就显示输出和差异。"],
  folded: ["Folded", "折叠"],
  open: ["Open", "展开"],
  hidden: ["Hidden", "隐藏"],
  changes: ["Changes", "有改动的"],
  add: ["Add", "添加"],
  removeNamed: (name: string) => [`Remove ${name}`, `移除 ${name}`],
});
