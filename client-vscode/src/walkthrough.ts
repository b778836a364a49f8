import * as vscode from "vscode";
import { Panel } from "./panel";
import { Server } from "./server";

/** Sets the context keys that tick the walkthrough's steps. */
export function walkthrough(server: Server, panel: Panel): vscode.Disposable {
  const reached = new Set<string>();

  /** A key that is already true when VS Code first reads the walkthrough never ticks its step. */
  async function signal(key: string): Promise<void> {
    for (const value of [true, false]) await vscode.commands.executeCommand("setContext", key, value);
  }

  async function reach(key: string): Promise<void> {
    if (reached.has(key)) return;
    reached.add(key);
    await signal(key);
  }

  return vscode.Disposable.from(
    server.onDidChange(() => ["running", "noFolder"].includes(server.phase) && reach("reqlens.hasServer")),
    panel.onDidAnswer(() => reach("reqlens.hasAnswered")),
    // VS Code may start listening only when a walkthrough opens. Its tab has no known input.
    vscode.window.tabGroups.onDidChangeTabs(({ opened, changed }) => {
      if ([...opened, ...changed].some((tab) => !tab.input)) for (const key of reached) void signal(key);
    }),
  );
}
