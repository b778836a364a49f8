import * as vscode from "vscode";
import { doubtedIn } from "./links";
import { Status } from "./protocol";
import { Phase, Server } from "./server";

const LOOKS: Record<Exclude<Phase, "running">, [text: string, tooltip: string, command: string]> = {
  noFolder: ["$(folder) reqlens", "Open a folder to find its trace links", "vscode.openFolder"],
  missing: ["$(cloud-download) reqlens", "Set up the reqlens server", "reqlens.ui.install"],
  starting: ["$(sync~spin) reqlens", "Starting", "reqlens.ui.showLog"],
  failed: ["$(error) reqlens", "The server is not running. Click to restart it.", "reqlens.ui.restart"],
};

export function statusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("reqlens", vscode.StatusBarAlignment.Left);
  item.name = "reqlens";
  item.show();

  async function update(): Promise<void> {
    const { phase } = server;
    const status = phase === "running" ? await server.run("status", {}) : undefined;
    [item.text, item.tooltip, item.command] = status ? lookOf(status) : LOOKS[phase as keyof typeof LOOKS];
    const state = status ? (status.message ? "empty" : "ready") : phase;
    await vscode.commands.executeCommand("setContext", "reqlens.state", state);
  }

  // A failed request is in the log, and the next change asks again.
  return vscode.Disposable.from(item, server.onDidChange(() => update().catch(() => undefined)));
}

function lookOf(status: Status): [string, string, string] {
  if (status.message) return ["$(search) reqlens", status.message, "reqlens.coverage.focus"];
  const troubled = doubtedIn(status) + status.dangling;
  const linked = (status.links.declared ?? 0) + (status.links.accepted ?? 0);
  const { proposed } = status.links;
  const counts = Object.entries(status.artifacts).map(([kind, count]) => `${count ?? 0} ${kind}`);
  return [
    `$(link) ${linked} linked · ${proposed ? `${proposed} proposed · ` : ""}${status.links.suggested ?? 0} suggested${troubled ? ` $(warning) ${troubled}` : ""}`,
    `reqlens: ${counts.join(", ")}.\nAbout ${status.missing} links are left to find. Click to review.`,
    "reqlens.ui.review",
  ];
}
