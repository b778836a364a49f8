import * as vscode from "vscode";
import { answerTo, labelOf } from "./links";
import { plain } from "./messages";
import { Artifact, Dangling } from "./protocol";
import { Server } from "./server";

/** Links an artifact, by default the one at the cursor, to one that the user picks. */
export async function linkByHand(server: Server, given?: { id?: string; root?: string }): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const place = { uri: editor?.document.uri.toString(), line: editor?.selection.active.line };
  const { root, artifact, partners } = await server.run("partners", given?.id ? { id: given.id } : place, given?.root);
  const title = plain(`Link ${labelOf(artifact)} to`);
  const choice = await vscode.window.showQuickPick(partners.map(choiceOf), { title, matchOnDescription: true });
  if (choice) await server.run("accept", answerTo({ source: choice.artifact, target: artifact }), root);
}

export async function repoint(server: Server, link: Dangling, root: string): Promise<void> {
  const choices = [...link.replacements.map(choiceOf), { artifact: undefined, label: "$(trash) Drop the link" }];
  const title = plain(`Re-point ${link.source} → ${link.target} to`);
  const choice = await vscode.window.showQuickPick(choices, { title });
  if (choice) await server.run("repoint", { decision: link.decision, to: choice.artifact?.id }, root);
}

function choiceOf(artifact: Artifact): vscode.QuickPickItem & { artifact: Artifact } {
  const label = labelOf(artifact);
  const description = label === artifact.title ? artifact.path : artifact.title;
  return { artifact, label: plain(label), description: plain(description) };
}
