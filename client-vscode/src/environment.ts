import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { executable, findOnPath } from "./locate";

const PYTHONS = ["python3", "python", "python3.15", "python3.14", "py"];
const IS_NEW_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 14))";
const PREFIX = "server";

/** The extension's own server: the wheel in the VSIX, installed into a private environment. */
export class Environment {
  private readonly storage: string;
  /** Holds the name of the environment that is complete and in use. */
  private readonly receipt: string;
  /** Holds only `reqlens`, so that a terminal does not also get the environment's python and pip. */
  readonly commands: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.receipt = path.join(this.storage, "installed");
    this.commands = path.join(this.storage, "commands");
  }

  /** Its server, if it was set up completely and for this version of the extension. */
  server(): string | undefined {
    const name = this.installed();
    return name?.startsWith(this.stem()) ? programIn(path.join(this.storage, name), "reqlens") : undefined;
  }

  /** Installs beside the environment in use, which a failure therefore leaves working. */
  async install(tell: (step: string) => void): Promise<void> {
    mkdirSync(this.commands, { recursive: true });
    const base = await this.python();
    const folder = mkdtempSync(path.join(this.storage, this.stem()));
    const python = programIn(folder, "python");
    try {
      tell("creating a private environment");
      await this.run(base, "-m", "venv", folder).catch(explain("Python could not create an environment. Is its venv module installed?"));
      tell("installing its libraries, which takes a minute");
      await this.run(python, "-m", "pip", "install", "--disable-pip-version-check", this.wheel()).catch(
        explain("The server's libraries could not be installed. Check your network connection and proxy settings."),
      );
      await this.run(python, "-m", "reqlens", "--version").catch(explain("The new server does not start."));
      copyFileSync(programIn(folder, "reqlens"), path.join(this.commands, executable("reqlens")));
      writeFileSync(this.receipt, path.basename(folder));
    } catch (error) {
      await this.remove(folder);
      throw error;
    }
  }

  async removeUnused(): Promise<void> {
    const unused = readdirSync(this.storage).filter((name) => name.startsWith(PREFIX) && name !== this.installed());
    for (const name of unused) await this.remove(path.join(this.storage, name));
  }

  private installed(): string | undefined {
    return existsSync(this.receipt) ? readFileSync(this.receipt, "utf8") : undefined;
  }

  /** On Windows another window can hold it open. The next set-up tries again. */
  private async remove(folder: string): Promise<void> {
    await rm(folder, { recursive: true, force: true }).catch((error: unknown) => {
      this.log.warn(String(error));
    });
  }

  private async python(): Promise<string> {
    const configured = vscode.workspace.getConfiguration("reqlens").get<string>("pythonPath");
    for (const python of configured ? [configured] : PYTHONS.map(findOnPath)) {
      const works = python && (await this.run(python, "-c", IS_NEW_ENOUGH).then(() => true, () => false));
      if (works) return python;
    }
    throw new Error("Python 3.14 or newer was not found. Install it, or set reqlens.pythonPath.");
  }

  /** Runs Python isolated and outside the workspace, so that it imports nothing from there. */
  private async run(python: string, ...options: string[]): Promise<void> {
    const isLauncher = path.basename(python) === "py.exe";
    const all = [...(isLauncher ? ["-3"] : []), "-I", ...options];
    this.log.info(`Running ${python} ${all.join(" ")}`);
    const { stdout } = await promisify(execFile)(python, all, { cwd: this.storage, maxBuffer: 1 << 26 });
    this.log.debug(stdout);
  }

  private wheel(): string {
    const bundled = this.context.asAbsolutePath("bundled");
    const name = readdirSync(bundled).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error("This build of the extension holds no server.");
    return path.join(bundled, name);
  }

  /** How the names of the environments for the bundled wheel begin. */
  private stem(): string {
    return `${PREFIX}-${createHash("sha256").update(readFileSync(this.wheel())).digest("hex").slice(0, 12)}-`;
  }
}

function programIn(environment: string, name: string): string {
  return path.join(environment, process.platform === "win32" ? "Scripts" : "bin", executable(name));
}

/** Puts advice in place of a command's raw failure, which becomes the cause. */
function explain(advice: string): (cause: unknown) => never {
  return (cause) => {
    throw new Error(advice, { cause });
  };
}
