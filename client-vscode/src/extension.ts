import * as vscode from "vscode";
import { agentServers } from "./agent";
import { Environment } from "./environment";
import { linkByHand, repoint } from "./linking";
import { plain, report } from "./messages";
import { Panel } from "./panel";
import { Dangling } from "./protocol";
import { Row } from "./rows";
import { Server } from "./server";
import { SetUp } from "./setUp";
import { answering, sideBar } from "./sideBar";
import { statusBar } from "./statusBar";
import { pickFolder, subjectAt } from "./subjects";
import { walkthrough } from "./walkthrough";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("reqlens", { log: true });
  const environment = new Environment(context, log);
  const server = (running = new Server(environment, log));
  const setUp = new SetUp(environment, server, context.environmentVariableCollection, log);
  const panel = new Panel(server, context.extensionUri);
  const answer = answering(server);
  context.subscriptions.push(
    log,
    server,
    panel,
    statusBar(server),
    sideBar(server),
    agentServers(server),
    walkthrough(server, panel),
    command("review", async () => panel.show(await pickFolder(server, "requirements"))),
    command("reviewPairs", async () => panel.show(await pickFolder(server, "pairs"))),
    command("reviewPath", async (uri?: vscode.Uri) => panel.show(await subjectAt(server, uri))),
    command("reviewRequirement", (row?: Row) => panel.show(row?.subject)),
    command("reviewSubject", panel.show.bind(panel)),
    command("link", (given?: { id?: string }) => linkByHand(server, given)),
    command("repoint", (link: Dangling, root: string) => repoint(server, link, root)),
    command("accept", (row?: Row) => answer("accept", row)),
    command("reject", (row?: Row) => answer("reject", row)),
    command("undo", () => undo(server)),
    command("restart", () => server.restart()),
    command("install", () => setUp.run()),
    command("showLog", () => {
      log.show();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => {
      if (server.phase === "noFolder" || !vscode.workspace.workspaceFolders?.length) void server.restart();
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("reqlens.serverPath")) void server.restart();
      else if (change.affectsConfiguration("reqlens")) void server.sendSettings();
    }),
  );
  setUp.extendTerminalPath();
  await server.restart();
  if (server.phase === "missing") void setUp.offer();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function command(name: string, run: (...given: never[]) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`reqlens.ui.${name}`, async (...given: never[]) => {
    try {
      await run(...given);
    } catch (error) {
      report(error);
    }
  });
}

async function undo(server: Server): Promise<void> {
  const { undone } = await server.run("undo", {});
  const what = undone.length === 1 ? undone.join("") : `${undone.length} decisions`;
  vscode.window.setStatusBarMessage(plain(`Undid: ${what}`), 6000);
}
