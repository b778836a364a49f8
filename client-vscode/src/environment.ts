import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { executable, findOnPath } from "./locate";

const PYTHONS = ["python3", "python", ...[15, 14, 13, 12, 11].map((minor) => `python3.${minor}`), "py"];
const IS_NEW_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 11))";

/** The extension's own server: the wheel in the VSIX, installed into a private environment. */
export class Environment {
  private readonly storage: string;
  private readonly folder: string;
  private readonly receipt: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.folder = path.join(this.storage, "server");
    this.receipt = path.join(this.folder, "installed-wheel");
  }

  /** Its server, if it was set up completely and for this version of the extension. */
  server(): string | undefined {
    const isCurrent = existsSync(this.receipt) && readFileSync(this.receipt, "utf8") === this.digest();
    return isCurrent ? this.program("reqlens") : undefined;
  }

  async install(): Promise<void> {
    const title = "Setting up the reqlens server";
    await vscode.window.withProgress({ title, location: vscode.ProgressLocation.Notification }, async (bar) => {
      mkdirSync(this.storage, { recursive: true });
      rmSync(this.receipt, { force: true });
      bar.report({ message: "creating a private environment" });
      await this.run(await this.python(), "-m", "venv", "--clear", this.folder);
      bar.report({ message: "installing its libraries, which takes a minute" });
      await this.run(this.program("python"), "-m", "pip", "install", "--disable-pip-version-check", this.wheel());
      writeFileSync(this.receipt, this.digest());
    });
  }

  private async python(): Promise<string> {
    const configured = vscode.workspace.getConfiguration("reqlens").get<string>("pythonPath");
    for (const python of configured ? [configured] : PYTHONS.map(findOnPath)) {
      const works = python && (await this.run(python, "-c", IS_NEW_ENOUGH).then(() => true, () => false));
      if (works) return python;
    }
    throw new Error("Python 3.11 or newer was not found. Install it, or set reqlens.pythonPath.");
  }

  /** Runs Python isolated and outside the workspace, so that it imports nothing from there. */
  private async run(python: string, ...options: string[]): Promise<void> {
    const isLauncher = path.basename(python) === "py.exe";
    const all = [...(isLauncher ? ["-3"] : []), "-I", ...options];
    this.log.info(`Running ${python} ${all.join(" ")}`);
    const { stdout } = await promisify(execFile)(python, all, { cwd: this.storage, maxBuffer: 1 << 26 });
    this.log.debug(stdout);
  }

  private program(name: string): string {
    return path.join(this.folder, process.platform === "win32" ? "Scripts" : "bin", executable(name));
  }

  private wheel(): string {
    const bundled = this.context.asAbsolutePath("bundled");
    const name = readdirSync(bundled).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error("This build of the extension holds no server.");
    return path.join(bundled, name);
  }

  private digest(): string {
    return createHash("sha256").update(readFileSync(this.wheel())).digest("hex");
  }
}
