import * as vscode from "vscode";

/** Keeps text from a workspace from drawing `$(icons)` or becoming a `[link](command:…)`. */
export function plain(text: string): string {
  return text.replaceAll("$(", "$ (").replaceAll("](", "] (");
}

export function report(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  void vscode.window.showErrorMessage(`reqlens: ${plain(message)}`, "Show Log").then((choice) => {
    if (choice) void vscode.commands.executeCommand("reqlens.ui.showLog");
  });
}
