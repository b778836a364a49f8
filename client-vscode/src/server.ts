import { homedir } from "node:os";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, ExecuteCommandRequest, LanguageClient, State } from "vscode-languageclient/node";
import { Environment } from "./environment";
import { findServer } from "./locate";
import { report } from "./messages";
import { Commands, Overview } from "./protocol";

export type Phase = "noFolder" | "missing" | "starting" | "running" | "failed";

const SETTLING_MILLISECONDS = 250;

function settings(): object {
  const all = vscode.workspace.getConfiguration("reqlens");
  return { maxLinks: all.get("maxLinks"), writeMarkers: all.get("writeMarkers"), notifyChanges: true };
}

/** The one language client, which serves all of the window's folders. */
export class Server implements vscode.Disposable {
  phase: Phase = "starting";
  /** The `reqlens` that was found. */
  command: string | undefined;
  private client: LanguageClient | undefined;
  private turn = Promise.resolve();
  private settling: NodeJS.Timeout | undefined;
  private known: Promise<Overview[]> | undefined;
  private readonly changes = new vscode.EventEmitter<void>();
  /** Fires when the phase, the files or the decisions have changed. */
  readonly onDidChange = this.changes.event;

  constructor(
    private readonly installed: Environment,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** What its processes get besides the editor's own variables. */
  get environment(): Record<string, string> {
    return vscode.workspace.isTrusted ? {} : { HF_HUB_OFFLINE: "1" };
  }

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.stop();
      await this.start();
    });
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop cleanly: ${String(error)}`);
    });
  }

  async run<Name extends keyof Commands>(name: Name, argument: Commands[Name][0], root?: string): Promise<Commands[Name][1]> {
    if (!this.client || this.phase !== "running") throw new Error("The server is not running.");
    const params = { command: `reqlens.${name}`, arguments: [{ ...argument, root }] };
    return (await this.client.sendRequest(ExecuteCommandRequest.type, params)) as Commands[Name][1];
  }

  /** Fetched at most once between changes, however many views need it. */
  overview(): Promise<Overview[]> {
    return (this.known ??= this.run("overview", {}));
  }

  async sendSettings(): Promise<void> {
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings: settings() });
  }

  dispose(): void {
    clearTimeout(this.settling);
    this.changes.dispose();
  }

  private inTurn(job: () => Promise<void>): Promise<void> {
    this.turn = this.turn.then(job).catch((error: unknown) => {
      this.log.error(String(error));
      this.enter("failed");
      report(error);
    });
    return this.turn;
  }

  private async start(): Promise<void> {
    const command = (this.command = findServer(this.log) ?? this.installed.server());
    if (!command || !vscode.workspace.workspaceFolders?.length) {
      this.enter(command ? "noFolder" : "missing");
      return;
    }
    this.enter("starting");
    const client = (this.client = this.create(command));
    client.onNotification("reqlens/changed", () => {
      clearTimeout(this.settling);
      this.settling = setTimeout(() => {
        this.announce();
      }, SETTLING_MILLISECONDS);
    });
    client.onDidChangeState(({ newState }) => {
      if (client !== this.client) return;
      this.enter(newState === State.Running ? "running" : newState === State.Starting ? "starting" : "failed");
    });
    await client.start();
  }

  private create(command: string): LanguageClient {
    const env = { ...process.env, ...this.environment };
    return new LanguageClient(
      "reqlens",
      { command, args: ["serve"], options: { cwd: homedir(), env } },
      {
        documentSelector: [{ scheme: "file" }],
        outputChannel: this.log,
        initializationOptions: settings,
        middleware: {
          // Other editors link by hand in two steps; here a list to pick from does it in one.
          executeCommand: (name, given, next): unknown =>
            name === "reqlens.startLink"
              ? vscode.commands.executeCommand("reqlens.ui.link", given[0])
              : next(name, given),
        },
      },
    );
  }

  private enter(phase: Phase): void {
    this.phase = phase;
    this.announce();
  }

  private announce(): void {
    this.known = undefined;
    this.changes.fire();
  }
}
