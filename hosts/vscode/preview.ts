// The app's Markdown preview, with its inline composer, as an editor for Markdown files.

import * as vscode from "vscode";
import type { FromPreview, ToPreview } from "../../worker/documents/preview-messages.ts";
import type { Commands } from "./commands.ts";
import type { Connection } from "./connection.ts";
import { changeComment } from "./markers.ts";

export function offerPreview(
  connection: Connection,
  { extensionUri, subscriptions }: vscode.ExtensionContext,
): Commands {
  const root = vscode.Uri.joinPath(extensionUri, "preview");
  const resolveCustomTextEditor = (document: vscode.TextDocument, panel: vscode.WebviewPanel): void => {
    const { webview } = panel;
    const post = (message: ToPreview): unknown => webview.postMessage(message);
    const show = (): unknown => post({ text: document.getText() });
    const [script, style] = ["preview.js", "preview.css"].map((name) =>
      webview.asWebviewUri(vscode.Uri.joinPath(root, name)),
    );
    const own = webview.cspSource;
    const policy = [
      "default-src 'none'",
      `script-src ${own}`,
      `style-src ${own} 'unsafe-inline'`,
      `font-src ${own}`,
      "img-src https: data:",
    ].join("; ");
    webview.options = { enableScripts: true, localResourceRoots: [root] };
    webview.html = `<!doctype html><html lang="${vscode.env.language}"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${style}"><body><div id="preview"></div><script type="module" src="${script}"></script>`;
    const listeners = [
      vscode.workspace.onDidChangeTextDocument((event) => event.document === document && show()),
      webview.onDidReceiveMessage(({ id, change }: FromPreview) => {
        if (!change) return show();
        return changeComment(connection, document, change).then(
          () => post({ id }),
          ({ message, code }) => post({ id, failure: { message, code } }),
        );
      }),
    ];
    panel.onDidDispose(() => vscode.Disposable.from(...listeners).dispose());
  };
  // A comment that is half written must survive a look at another tab.
  subscriptions.push(
    vscode.window.registerCustomEditorProvider(
      "bothy.preview",
      { resolveCustomTextEditor },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
  );
  return {
    openPreview: () =>
      vscode.commands.executeCommand(
        "vscode.openWith",
        vscode.window.activeTextEditor?.document.uri,
        "bothy.preview",
        vscode.ViewColumn.Beside,
      ),
  };
}
