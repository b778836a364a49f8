import * as vscode from "vscode";
import { Environment } from "./environment";
import { linkByHand, repoint } from "./linking";
import { plain, report } from "./messages";
import { Dangling, Ends } from "./protocol";
import { Review } from "./review";
import { Server } from "./server";
import { Row, sideBar } from "./sideBar";
import { statusBar } from "./statusBar";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("reqlens", { log: true });
  const server = (running = new Server(new Environment(context, log), log));
  const review = new Review(server, context.extensionUri);
  context.subscriptions.push(
    log,
    server,
    statusBar(server),
    sideBar(server),
    command("review", (first?: Ends) => review.show(first)),
    command("link", (given?: { id?: string }) => linkByHand(server, given)),
    command("repoint", (link: Dangling, root: string) => repoint(server, link, root)),
    command("accept", (row: Row) => row.ends && server.run("accept", row.ends)),
    command("reject", (row: Row) => row.ends && server.run("reject", row.ends)),
    command("undo", () => undo(server)),
    command("restart", () => server.restart()),
    command("install", () => server.install()),
    command("showLog", () => {
      log.show();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("reqlens.serverPath")) void server.restart();
      else if (change.affectsConfiguration("reqlens")) void server.sendSettings();
    }),
  );
  await server.restart();
  if (server.phase === "missing") void offerSetUp(server);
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

async function offerSetUp(server: Server): Promise<void> {
  const message = "reqlens needs its server. Set it up in a private environment? This downloads its Python libraries.";
  if (await vscode.window.showInformationMessage(message, "Set Up")) await server.install();
}
