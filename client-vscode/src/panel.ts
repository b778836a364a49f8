import * as vscode from "vscode";
import { FromPage, messageOf, Request, Subject, ToPage } from "./bridge";
import { opening } from "./opening";
import { Server } from "./server";

const ANSWERS: Request["name"][] = ["accept", "reject", "decide"];

/** Hosts the review panel. Its page keeps the review's state; this only carries messages. */
export class Panel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private subject: Subject | undefined;
  private readonly answers = new vscode.EventEmitter<void>();
  readonly onDidAnswer = this.answers.event;

  constructor(
    private readonly server: Server,
    private readonly home: vscode.Uri,
  ) {}

  async show(subject: Subject | undefined): Promise<void> {
    if (!subject) return;
    this.subject = subject;
    this.panel ??= this.create();
    this.panel.title = `Review ${subject.folder}`;
    this.panel.reveal();
    await this.sendSubject();
  }

  dispose(): void {
    this.panel?.dispose();
    this.answers.dispose();
  }

  private create(): vscode.WebviewPanel {
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [this.home] };
    const panel = vscode.window.createWebviewPanel("reqlens.review", "Review", vscode.ViewColumn.Active, options);
    // A hidden page is not refreshed: the user would not see what changed.
    const refresh = () => panel.visible && this.send({ kind: "changed", phase: this.server.phase });
    const following = this.server.onDidChange(refresh);
    panel.onDidChangeViewState(refresh);
    panel.onDidDispose(() => {
      following.dispose();
      this.panel = undefined;
    });
    panel.webview.onDidReceiveMessage((message: FromPage) => (message === "ready" ? this.sendSubject() : this.reply(message)));
    panel.webview.html = this.page(panel.webview);
    return panel;
  }

  private async sendSubject(): Promise<void> {
    if (this.subject) await this.send({ kind: "show", subject: this.subject, phase: this.server.phase });
  }

  private async reply(request: Request): Promise<void> {
    const asker = this.panel;
    const outcome = await this.serve(request).then(
      (result) => ({ result }),
      (error: unknown) => ({ error: messageOf(error) }),
    );
    if (asker === this.panel) await this.send({ kind: "reply", serial: request.serial, ...outcome });
  }

  private async serve({ name, argument, root }: Request): Promise<unknown> {
    if (name === "restart") return this.server.restart();
    if (name === "open") {
      const open = opening(root, argument, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
      await vscode.commands.executeCommand(open.command, ...open.arguments);
      return;
    }
    const result = await this.server.run(name, argument, root);
    if (ANSWERS.includes(name)) this.answers.fire();
    return result;
  }

  private async send(message: ToPage): Promise<void> {
    await this.panel?.webview.postMessage(message);
  }

  private page(webview: vscode.Webview): string {
    const uri = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.home, file)).toString();
    const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
    return `<!doctype html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <link rel="stylesheet" href="${uri("media/review.css")}"></head>
      <body tabindex="-1"><script src="${uri("dist/review.js")}"></script></body></html>`;
  }
}
