import * as vscode from "vscode";
import { Overview } from "./protocol";
import { Redraws } from "./redraws";
import { attentionRows, coverageRows, folderRow, queueRows, Row } from "./rows";
import { Server } from "./server";

const VIEWS = { coverage: coverageRows, attention: attentionRows, queue: queueRows };
const DOUBLE_CLICK_MILLISECONDS = 500;

export function sideBar(server: Server): vscode.Disposable {
  const redraws = new Redraws();

  async function topRows(rowsOf: (folder: Overview) => Row[]): Promise<Row[]> {
    if (server.phase !== "running") return [];
    const folders = await server.overview();
    if (folders.length === 1) return folders.flatMap(rowsOf);
    return folders.flatMap((folder) => {
      const rows = rowsOf(folder);
      return rows.length ? [folderRow(folder, rows)] : [];
    });
  }

  const views = Object.entries(VIEWS).map(([name, rowsOf]) =>
    vscode.window.registerTreeDataProvider<Row>(`reqlens.${name}`, {
      onDidChangeTreeData: redraws.onDue,
      getTreeItem: (row) => row,
      getChildren: (row) => redraws.load(() => (row ? row.children() : topRows(rowsOf))),
    }),
  );
  const following = server.onDidChange(() => {
    redraws.request();
  });
  return vscode.Disposable.from(redraws, following, ...views);
}

/** The rows' Accept and Reject. A double click's second half finds its row gone, or another in its place. */
export function answering(server: Server): (verdict: "accept" | "reject", row?: Row) => Promise<void> {
  let lastClick = 0;
  return async (verdict, row) => {
    if (!row?.answer || Date.now() - lastClick < DOUBLE_CLICK_MILLISECONDS) return;
    lastClick = Date.now();
    await server.run(verdict, row.answer, row.subject?.root);
  };
}
