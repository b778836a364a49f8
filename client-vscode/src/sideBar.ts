import * as path from "node:path";
import * as vscode from "vscode";
import { plain } from "./messages";
import { Artifact, Dangling, Ends, endsOf, labelOf, Link, Overview, Requirement, stateOf } from "./protocol";
import { Server } from "./server";

export class Row extends vscode.TreeItem {
  children: () => Row[] = () => [];
  ends?: Ends;

  constructor(label: string, details: Partial<Row>, icon?: string, colour?: string) {
    super(plain(label));
    if (icon) this.iconPath = new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
    Object.assign(this, details);
  }
}

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const ROWS_TO_EXPAND = 30;
const GROUPS: [title: string, implemented: boolean, tested: boolean, icon: string, colour: string][] = [
  ["Not covered", false, false, "circle-large-outline", "testing.iconFailed"],
  ["Implemented, not tested", true, false, "code", "testing.iconQueued"],
  ["Tested, not implemented", false, true, "beaker", "testing.iconQueued"],
  ["Implemented and tested", true, true, "pass", "testing.iconPassed"],
];
const VIEWS: Record<string, (folder: Overview) => Row[]> = {
  coverage: coverageRows,
  attention: (folder) => [
    ...folder.attention.map((link) => linkRow(link, folder.root, "warning")),
    ...folder.dangling.map((link) => danglingRow(link, folder.root)),
  ],
  queue: (folder) => folder.queue.map((link) => linkRow(link, folder.root, "question")),
};

export function sideBar(server: Server): vscode.Disposable {
  const changes = new vscode.EventEmitter<undefined>();
  // Fetched once for all three views, and only when one of them is drawn.
  let overview: Promise<Overview[]> | undefined;

  async function topRows(rowsOf: (folder: Overview) => Row[]): Promise<Row[]> {
    if (server.phase !== "running") return [];
    const folders = await (overview ??= server.run("overview", {}));
    if (folders.length === 1) return folders.flatMap(rowsOf);
    const filled = folders.filter((folder) => rowsOf(folder).length);
    return filled.map((folder) => folderRow(folder.root, rowsOf(folder)));
  }

  const views = Object.entries(VIEWS).map(([name, rowsOf]) =>
    vscode.window.registerTreeDataProvider<Row>(`reqlens.${name}`, {
      onDidChangeTreeData: changes.event,
      getTreeItem: (row) => row,
      getChildren: (row) => (row ? row.children() : topRows(rowsOf)),
    }),
  );
  const following = server.onDidChange(() => {
    overview = undefined;
    changes.fire(undefined);
  });
  return vscode.Disposable.from(changes, following, ...views);
}

function folderRow(root: string, rows: Row[]): Row {
  const name = path.basename(vscode.Uri.parse(root).fsPath);
  return new Row(name, { id: root, collapsibleState: Expanded, children: () => rows }, "root-folder");
}

function coverageRows({ root, requirements }: Overview): Row[] {
  return GROUPS.flatMap(([title, implemented, tested, icon, colour]) => {
    const members = requirements.filter((item) => item.implemented === implemented && item.tested === tested);
    const details = {
      id: `${root} ${title}`,
      description: `${members.length} of ${requirements.length}`,
      collapsibleState: requirements.length <= ROWS_TO_EXPAND ? Expanded : Collapsed,
      children: () => members.map((item) => requirementRow(item, root)),
    };
    return members.length ? [new Row(title, details, icon, colour)] : [];
  });
}

function requirementRow(item: Requirement, root: string): Row {
  const children = () =>
    item.links.map((partner) => {
      const details = { description: partner.path, tooltip: partner.by, command: opening(partner, root) };
      return new Row(labelOf(partner), details, partner.stale ? "warning" : partner.kind === "test" ? "beaker" : "link");
    });
  return new Row(item.id, {
    id: `${root} item ${item.id}`,
    description: plain(item.title),
    collapsibleState: item.links.length ? Collapsed : None,
    command: opening(item, root),
    children,
  });
}

function linkRow(link: Link, root: string, icon: string): Row {
  const ends = endsOf(link, root);
  const details = {
    ends,
    description: stateOf(link),
    tooltip: `${link.source.id} ${link.source.title}\n${link.target.id}`,
    contextValue: "reqlens.link",
    command: { title: "Review", command: "reqlens.ui.review", arguments: [ends] },
  };
  return new Row(`${labelOf(link.source)} → ${labelOf(link.target)}`, details, icon);
}

function danglingRow(link: Dangling, root: string): Row {
  const command = { title: "Re-point", command: "reqlens.ui.repoint", arguments: [link, root] };
  return new Row(`${link.source} → ${link.target}`, { description: "an end has gone", command }, "debug-disconnect");
}

function opening(artifact: Artifact, root: string): vscode.Command {
  return { title: "Open", command: "reqlens.open", arguments: [{ root, id: artifact.id }] };
}
