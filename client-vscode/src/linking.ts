import * as vscode from "vscode";
import { plain } from "./messages";
import { Artifact, Dangling, labelOf } from "./protocol";
import { Server } from "./server";

/** Links an artifact, by default the one at the cursor, to one that the user picks. */
export async function linkByHand(server: Server, given?: { id?: string }): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const place = { uri: editor?.document.uri.toString(), line: editor?.selection.active.line };
  const { root, artifact, partners } = await server.run("partners", given?.id ? given : place);
  const title = plain(`Link ${labelOf(artifact)} to`);
  const choice = await vscode.window.showQuickPick(partners.map(choiceOf), { title, matchOnDescription: true });
  if (choice) await server.run("accept", { root, source: choice.id, target: artifact.id });
}

export async function repoint(server: Server, link: Dangling, root: string): Promise<void> {
  const choices = [...link.replacements.map(choiceOf), { id: "", label: "$(trash) Drop the link" }];
  const title = plain(`Re-point ${link.source} → ${link.target} to`);
  const choice = await vscode.window.showQuickPick(choices, { title });
  if (choice) await server.run("repoint", { root, decision: link.decision, to: choice.id });
}

function choiceOf(artifact: Artifact): vscode.QuickPickItem & { id: string } {
  const label = labelOf(artifact);
  const description = label === artifact.title ? artifact.path : artifact.title;
  return { id: artifact.id, label: plain(label), description: plain(description) };
}
