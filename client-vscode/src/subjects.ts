/** Works out what a review command is about. */

import * as path from "node:path";
import * as vscode from "vscode";
import { Subject } from "./bridge";
import { plain } from "./messages";
import { Folder } from "./protocol";
import { Server } from "./server";

export function subjectIn({ root, folder }: Folder, details: Omit<Subject, keyof Folder>): Subject {
  return { root, folder, ...details };
}

/** Asks only if several folders have requirements. */
export async function pickFolder(server: Server, mode: Subject["mode"]): Promise<Subject | undefined> {
  const all = await server.overview();
  const useful = all.filter((folder) => folder.requirements.length);
  const choices = useful.map((folder) => ({ folder, label: plain(folder.folder), description: plain(pathOf(folder)) }));
  const folder = useful[1] ? (await vscode.window.showQuickPick(choices, { title: "Review links in" }))?.folder : (useful[0] ?? all[0]);
  return folder && subjectIn(folder, { mode });
}

/** A file or folder, by default the file being edited, within the innermost root that holds it. */
export async function subjectAt(server: Server, uri = vscode.window.activeTextEditor?.document.uri): Promise<Subject> {
  if (!uri) throw new Error("Open the file to review first.");
  const [innermost] = (await server.overview())
    .map((folder) => ({ folder, steps: path.relative(pathOf(folder), uri.fsPath) }))
    .filter(({ steps }) => !path.isAbsolute(steps) && steps.split(path.sep)[0] !== "..")
    .sort((one, other) => one.steps.length - other.steps.length);
  if (!innermost) throw new Error(`${uri.fsPath} is not in an open folder.`);
  return subjectIn(innermost.folder, { mode: "requirements", scope: innermost.steps.replaceAll(path.sep, "/") || undefined });
}

function pathOf(folder: Folder): string {
  return vscode.Uri.parse(folder.root).fsPath;
}
