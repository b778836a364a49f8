import * as vscode from "vscode";
import { messageOf } from "./bridge";

/** Keeps text from a workspace from drawing `$(icons)` or becoming a `[link](command:…)`. */
export function plain(text: string): string {
  return text.replaceAll("$(", "$ (").replaceAll("](", "] (");
}

/** Shows an error, and does `retry` if it is given and the user asks for it. */
export function report(error: unknown, retry?: () => unknown): void {
  const choices = retry ? ["Retry", "Show Log"] : ["Show Log"];
  void vscode.window.showErrorMessage(`reqlens: ${plain(messageOf(error))}`, ...choices).then((choice) => {
    if (choice === "Retry") retry?.();
    else if (choice) void vscode.commands.executeCommand("reqlens.ui.showLog");
  });
}
