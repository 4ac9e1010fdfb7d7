// The words of documents and their comments.

import { strings } from "../language.ts";

export const t = strings({
  preview: ["Preview", "预览"],
  editText: ["Edit", "编辑"],
  comment: ["Comment", "评论"],
  keys: ["Enter to save, Shift+Enter for a new line", "Enter 保存，Shift+Enter 换行"],
  commentOn: (start: string) => [`Comment on “${start}”`, `评论“${start}”`],
  editOf: (author: string) => [`Edit the comment by ${author}`, `编辑 ${author} 的评论`],
  deleteOf: (author: string) => [`Delete the comment by ${author}`, `删除 ${author} 的评论`],
  add: (path: string) => [`Comment on ${path}`, `评论 ${path}`],
  edit: (path: string) => [`Edit a comment on ${path}`, `编辑 ${path} 的评论`],
  delete: (path: string) => [`Delete a comment on ${path}`, `删除 ${path} 的评论`],
});
