import { expect, test } from "vitest";
import { blocksOf } from "../../web/markdown/blocks.ts";

test.for([
  ["paragraphs", ["One\n\n", "Two"]],
  ["a fence with blank lines", ["````md\na\n\n```\n\nb\n````\n\n", "After"]],
  ["a loose list", ["1. a\n\n2. b\n\n   more\n\n", "After"]],
  ["displayed maths", ["$$\na\n\nb\n$$\n\n", "After"]],
  ["a reference and its definition", ["[a]\n\n[a]: https://example.invalid"]],
] as const)("Markdown is cut only between blocks: %s", ([, blocks]) => {
  expect(blocksOf(blocks.join(""))).toEqual(blocks);
});

test.for([
  ["$x^2$ and \\(y\\)", "$$x^2$$ and $$y$$"],
  ["\\[\na\n\\]", "$$\na\n$$"],
  ["$5 and $10, or $5-$10", "$5 and $10, or $5-$10"],
  ["`$a$` and\n```\n$b$ \\(c\\)\n```", "`$a$` and\n```\n$b$ \\(c\\)\n```"],
])("maths is told from money and code: %j", ([written, meant]) => {
  expect(blocksOf(written as string).join("")).toBe(meant);
});
