import * as vscode from "vscode";
import { Place } from "./protocol";

/** The command that opens a place. Unlike a text editor, it also copes with a spreadsheet. */
export function opening(root: string, place: Place, how: vscode.TextDocumentShowOptions = {}): vscode.Command & { arguments: unknown[] } {
  const start = new vscode.Position(Math.max(0, place.line - 1), 0);
  const options: vscode.TextDocumentShowOptions = { selection: new vscode.Range(start, start), ...how };
  return { title: "Open", command: "vscode.open", arguments: [vscode.Uri.joinPath(vscode.Uri.parse(root), place.path), options] };
}
