// Read-only documents, for the two sides of a diff and for previews.

import { isAbsolute, relative, sep } from "node:path";
import * as vscode from "vscode";

const SCHEME = "bothy";
const MAX_KEPT = 400;

const texts = new Map<string, string>();
let count = 0;

export function textAt(path: string, text: string): vscode.Uri {
  const query = String(++count);
  texts.set(query, text).delete(String(count - MAX_KEPT));
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query });
}

export const provideTexts = (): vscode.Disposable =>
  vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => texts.get(query),
  });

/** Undefined unless it is a file in that folder. */
export function pathIn(folder: vscode.Uri, { scheme, fsPath }: vscode.Uri): string | undefined {
  const path = relative(folder.fsPath, fsPath);
  return scheme !== "file" || path.split(sep)[0] === ".." || isAbsolute(path) ? undefined : path.replaceAll(sep, "/");
}
