import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readDocument } from "../../worker/documents/blocks.ts";
import { withComment } from "../../worker/documents/comments.ts";
import { mergeComments } from "../../worker/documents/merge.ts";

const blockOf = (text, start) => readDocument(text).blocks.find((block) => block.text.startsWith(start));
const commentsOf = (text) => readDocument(text).blocks.flatMap(({ comments }) => comments);
const add = (text, start, body, author = "ann") =>
  withComment(text, { op: "add", block: blockOf(text, start), body }, author);

describe("comments that were made apart", () => {
  const base = add("# Plan\r\n\r\nShip in March.\r\n\r\n1. Design\r\n2. Build\r\n", "Ship", "Soon?");
  const threads = (text) =>
    readDocument(text).blocks.map((block) => [block.text, ...block.comments.map(({ body }) => body)]);
  const edited = (body) => withComment(base, { op: "edit", comment: commentsOf(base)[0], body }, "ann");

  test("both stay in one thread, the earlier first, and no other byte changes", () => {
    const [ours, theirs] = [add(add(base, "Ship", "April", "ben"), "2.", "Who?", "ben"), add(base, "Ship", "May")];
    expect(mergeComments(base, ours, theirs)).toBe(add(add(theirs, "Ship", "April", "ben"), "2.", "Who?", "ben"));
  });

  test("an edited comment stays above a reply to it", () => {
    const reply = (text) => add(text, "Ship", "Yes", "ben");
    expect(mergeComments(base, edited("How soon?"), reply(base))).toBe(reply(edited("How soon?")));
  });

  test("follow a block that was rewritten, whichever came first", () => {
    const [commented, rewritten] = [add(base, "1.", "How?"), `Draft\r\n\r\n${base.replace("Design", "Sketch")}`];
    for (const merged of [mergeComments(base, commented, rewritten), mergeComments(base, rewritten, commented)])
      expect(threads(merged)).toEqual([
        ["Draft"],
        ["# Plan"],
        ["Ship in March.", "Soon?"],
        ["1. Sketch", "How?"],
        ["2. Build"],
      ]);
  });

  test.each([
    ["its block is gone", add(base, "1.", "How?"), base.replace("1. Design\r\n", "")],
    ["both edited one comment", edited("Ours"), edited("Theirs")],
    ["both changed the prose", add(base, "Ship", "No").replace("March", "May"), base.replace("March", "June")],
  ])("are left to a person when %s", (_, ours, theirs) => {
    expect(mergeComments(base, ours, theirs)).toBeUndefined();
  });
});

describe("review comments", () => {
  test("a comment goes on the line after its block, and the next at the end of that thread", () => {
    const text = add(add("# Plan\n\nOne\ntwo\n\nThree\n", "One", "Why?"), "One", "Because", "bob");
    expect(text).toBe("# Plan\n\nOne\ntwo\n<!-- REVIEW(@ann): Why? -->\n<!-- REVIEW(@bob): Because -->\n\nThree\n");
  });

  test.each([
    ["a list's item, without ending the list", "1. a\n   - x\n2. b\n", "1.", "1. a\n   - x\n   @\n2. b\n"],
    ["a table", "| a |\n|---|\n| 1 |\n\nb", "| a", "| a |\n|---|\n| 1 |\n@\n\nb"],
    ["code with blank lines", "```\na\n\nb\n```\n", "```", "```\na\n\nb\n```\n@\n"],
    ["a last line with no end", "a", "a", "a\n@"],
    ["CRLF after a byte-order mark", "\ufeff# a\r\n\r\nb\r\n", "# a", "\ufeff# a\r\n@\r\n\r\nb\r\n"],
    ["front matter", "---\ntitle: a\n---\nb\n", "~~~~yaml", "---\ntitle: a\n---\n@\nb\n"],
    ["raw HTML", "<div>\na\n</div>\n\nb\n", "<div>", "<div>\na\n</div>\n@\n\nb\n"],
  ])("on %s", (_, before, start, after) => {
    const text = add(before, start, "hm");
    expect(text).toBe(after.replace("@", "<!-- REVIEW(@ann): hm -->"));
    expect(blockOf(text, start).comments.map(({ body }) => body)).toEqual(["hm"]);
    expect(withComment(text, { op: "delete", comment: commentsOf(text)[0] }, "bob")).toBe(before);
  });

  test("a marker in code is code, and one wrapped by hand is a comment", () => {
    const text =
      "```\n<!-- REVIEW(@a): no -->\n```\n\n    <!-- REVIEW(@a): no -->\n\nb\n\n<!-- REVIEW(@c): one\n  two -->\n";
    expect(commentsOf(text)).toEqual([{ line: 9, lastLine: 10, author: "c", body: "one two" }]);
    expect(() => add("```\nopen\n", "```", "hm")).toThrow("never closed");
  });

  test("any body and any author stay text, on one line", () => {
    const awkward = fc
      .array(fc.constantFrom("-->", "--!>", "-", ">", "\n", "&#10;", "&", "#", ")", "<!-- REVIEW(@x): ", "é", "a"))
      .map((parts) => `x${parts.join("")}y`);
    fc.assert(
      fc.property(awkward, awkward, (body, name) => {
        const author = name.replace(/\s+/g, " ");
        const text = add("a\n\nb\n", "a", body, author);
        expect(commentsOf(text)).toEqual([{ line: 2, lastLine: 2, author, body }]);
        expect(text.match(/--!?>/g)).toHaveLength(1);
      }),
      { seed: 5 },
    );
  });

  test("an edit keeps the author, and is refused once the line, author or words are not what was shown", () => {
    const text = "a\n<!-- REVIEW(@ann):  one   two -->\n";
    const edit = (shown) =>
      withComment(
        text,
        { op: "edit", comment: { line: 2, author: "ann", body: "one two", ...shown }, body: "three" },
        "bob",
      );
    expect(edit({})).toBe("a\n<!-- REVIEW(@ann): three -->\n");
    for (const shown of [{ line: 1 }, { author: "bob" }, { body: "one" }])
      expect(() => edit(shown)).toThrow("moved or changed");
  });

  test("a new comment follows a block that has moved, and is refused for one that was rewritten", () => {
    const change = { op: "add", block: blockOf("a\n\nb\n", "b"), body: "hm" } as const;
    expect(withComment("new\n\na\n\nb\n", change, "ann")).toBe("new\n\na\n\nb\n<!-- REVIEW(@ann): hm -->\n");
    expect(() => withComment("a\n\nc\n", change, "ann")).toThrow("has changed");
  });
});
