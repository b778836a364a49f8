/** The rows of the side bar's three views. */

import * as vscode from "vscode";
import { Subject } from "./bridge";
import { answerTo, headingOf, labelOf, pairOf, reasonOf, stateOf } from "./links";
import { plain } from "./messages";
import { opening } from "./opening";
import { Answer, Artifact, Dangling, Fault, Folder, Link, Overview, Requirement } from "./protocol";
import { subjectIn } from "./subjects";

export class Row extends vscode.TreeItem {
  children: () => Row[] = () => [];
  /** What reviewing this row means. */
  subject?: Subject;
  answer?: Answer;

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

export function folderRow({ root, folder }: Folder, rows: Row[]): Row {
  return new Row(folder, { id: root, collapsibleState: Expanded, children: () => rows }, "root-folder");
}

export function coverageRows(folder: Overview): Row[] {
  const { root, requirements } = folder;
  return GROUPS.flatMap(([title, implemented, tested, icon, colour]) => {
    const members = requirements.filter((item) => item.implemented === implemented && item.tested === tested);
    const details = {
      id: `${root} ${title}`,
      description: `${members.length} of ${requirements.length}`,
      collapsibleState: requirements.length <= ROWS_TO_EXPAND ? Expanded : Collapsed,
      children: () => members.map((item) => requirementRow(item, folder)),
    };
    return members.length ? [new Row(title, details, icon, colour)] : [];
  });
}

export function attentionRows(folder: Overview): Row[] {
  return [
    ...linkRows(folder.attention, folder, "warning"),
    ...folder.dangling.map((link) => danglingRow(link, folder)),
    ...folder.faults.map((fault) => faultRow(fault, folder)),
  ];
}

export function queueRows(folder: Overview): Row[] {
  return linkRows(folder.queue, folder, "question");
}

function itemRow(item: Artifact, folder: Folder, details: Partial<Row>): Row {
  return new Row(labelOf(item), {
    id: `${folder.root} item ${item.id}`,
    description: plain(item.title),
    tooltip: headingOf(item),
    command: opening(folder.root, item),
    ...details,
  });
}

function requirementRow(item: Requirement, folder: Folder): Row {
  const children = () =>
    item.links.map((partner) => {
      const details = { description: plain(partner.path), tooltip: partner.by, command: opening(folder.root, partner) };
      return new Row(labelOf(partner), details, partner.stale ? "warning" : partner.kind === "test" ? "beaker" : "link");
    });
  return itemRow(item, folder, {
    collapsibleState: item.links.length ? Collapsed : None,
    contextValue: "reqlens.requirement",
    subject: subjectIn(folder, { mode: "requirements", scope: item.id, id: item.id }),
    children,
  });
}

/** Each end has a line of its own: the side bar is too narrow for both ends and the buttons. */
function linkRows(links: Link[], folder: Folder, icon: string): Row[] {
  const sources = new Map(links.map(({ source }) => [source.id, source]));
  return [...sources.values()].map((source) => {
    const children = () => links.filter((link) => link.source.id === source.id).map((link) => linkRow(link, folder, icon));
    return itemRow(source, folder, { collapsibleState: Expanded, children });
  });
}

function linkRow(link: Link, folder: Folder, icon: string): Row {
  const { source, target } = link;
  const subject = subjectIn(folder, { mode: "pairs", pair: pairOf(link) });
  const details = {
    // With the versions in its id, a click on an outdated row cannot answer for the new text.
    id: [folder.root, source.id, source.version, target.id, target.version].join(" "),
    subject,
    answer: answerTo(link),
    description: stateOf(link),
    tooltip: `${headingOf(source)}\n→ ${headingOf(target)}\n${target.path}:${target.line}\n${reasonOf(link)}`.trim(),
    contextValue: "reqlens.link",
    command: { title: "Review", command: "reqlens.ui.reviewSubject", arguments: [subject] },
  };
  return new Row(headingOf(target), details, icon);
}

function danglingRow(link: Dangling, { root }: Folder): Row {
  const command = { title: "Re-point", command: "reqlens.ui.repoint", arguments: [link, root] };
  return new Row(`${link.source} → ${link.target}`, { description: "an end has gone", command }, "debug-disconnect");
}

function faultRow(fault: Fault, { root }: Folder): Row {
  const place = `${fault.path}:${fault.line}`;
  const details = { description: plain(place), tooltip: `${fault.message}\n${place} (${fault.rule})`, command: opening(root, fault) };
  return new Row(fault.message, details, "error", "problemsErrorIcon.foreground");
}
