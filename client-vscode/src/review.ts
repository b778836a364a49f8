import * as vscode from "vscode";
import { report } from "./messages";
import { Asked, Ends, endsOf, ReviewMove, ReviewState } from "./protocol";
import { Server } from "./server";

interface Step {
  ends: Ends;
  /** What recorded the answer. A skip has none. */
  action?: string;
}

/** The review panel. The server picks each question; this only remembers the steps taken. */
export class Review {
  private panel: vscode.WebviewPanel | undefined;
  private asked: Asked = { question: null, missing: 0 };
  private steps: Step[] = [];
  private first: Ends | undefined;

  constructor(
    private readonly server: Server,
    private readonly home: vscode.Uri,
  ) {}

  async show(first?: Ends): Promise<void> {
    this.first = first?.source ? first : undefined;
    if (this.panel) {
      this.panel.reveal();
      await this.ask();
      return;
    }
    this.steps = [];
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [this.home] };
    this.panel = vscode.window.createWebviewPanel("reqlens.review", "Review links", vscode.ViewColumn.Active, options);
    this.panel.onDidDispose(() => (this.panel = undefined));
    this.panel.webview.onDidReceiveMessage((move: ReviewMove) => this.take(move).catch(report));
    this.panel.webview.html = this.page(this.panel.webview);
  }

  private async take(move: ReviewMove): Promise<void> {
    const { question, root } = this.asked;
    if (question && (move === "source" || move === "target")) {
      await this.server.run("open", { root, id: question.link[move].id });
      return;
    }
    try {
      if (move === "undo") await this.undo();
      else if (question && move !== "ready") await this.answer(move, endsOf(question.link, root));
    } finally {
      await this.ask();
    }
  }

  private async answer(move: ReviewMove, ends: Ends): Promise<void> {
    this.first = ends; // asked again if saving fails
    if (move === "accept" || move === "reject") {
      const { action } = await this.server.run(move, ends);
      if (action) this.steps.push({ ends, action });
    } else {
      this.steps.push({ ends });
    }
    this.first = undefined;
  }

  private async undo(): Promise<void> {
    const step = this.steps.pop();
    this.first = step?.ends;
    if (step?.action) await this.server.run("undo", { root: step.ends.root, action: step.action });
  }

  private async ask(): Promise<void> {
    const skipped = this.steps.filter((step) => !step.action);
    const skip = skipped.map(({ ends }): [string, string] => [ends.source, ends.target]);
    this.asked = await this.server.run("question", { ...this.first, skip });
    const answered = this.steps.length - skipped.length;
    const state: ReviewState = { ...this.asked, answered, canUndo: this.steps.length > 0 };
    await this.panel?.webview.postMessage(state);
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
