import * as path from "node:path";
import * as vscode from "vscode";
import { Environment } from "./environment";
import { report } from "./messages";
import { Server } from "./server";

/** Leads the user through installing the extension's own server. */
export class SetUp {
  private running: Promise<void> | undefined;

  constructor(
    private readonly environment: Environment,
    private readonly server: Server,
    private readonly terminals: vscode.EnvironmentVariableCollection,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async offer(): Promise<void> {
    const message = "reqlens needs its server. Set it up in a private environment? This downloads its Python libraries.";
    if (await vscode.window.showInformationMessage(message, "Set Up")) await this.run();
  }

  /** A second click joins the set-up that is under way. */
  run(): Promise<void> {
    return (this.running ??= this.install().finally(() => (this.running = undefined)));
  }

  /** Appends, so that a `reqlens` of the user's own comes first there as it does here. */
  extendTerminalPath(): void {
    this.terminals.clear();
    if (!this.environment.server()) return;
    this.terminals.description = "Provides the `reqlens` command";
    // Applied again once the shell has started, since a login script can replace PATH.
    const when = { applyAtProcessCreation: true, applyAtShellIntegration: true };
    this.terminals.append("PATH", path.delimiter + this.environment.commands, when);
  }

  private async install(): Promise<void> {
    try {
      const options = { title: "Setting up the reqlens server", location: vscode.ProgressLocation.Notification };
      await vscode.window.withProgress(options, (bar) =>
        this.environment.install((message) => {
          bar.report({ message });
        }),
      );
    } catch (error) {
      if (error instanceof Error && error.cause instanceof Error) this.log.error(error.cause.message);
      report(error, () => this.run());
      return;
    }
    this.extendTerminalPath();
    await this.server.restart();
    await this.environment.removeUnused();
  }
}
