import { accessSync, constants, statSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";

/** A setting, then PATH. The project's own interpreter is never used. */
export function findServer(log: vscode.LogOutputChannel): string | undefined {
  const configured = vscode.workspace.getConfiguration("reqlens").get<string>("serverPath");
  if (configured && vscode.workspace.isTrusted) {
    log.info(`Using the server from reqlens.serverPath: ${configured}`);
    return configured;
  }
  const onPath = findOnPath("reqlens");
  if (onPath) log.info(`Using the server on PATH: ${onPath}`);
  return onPath;
}

export function findOnPath(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !isUntrusted(folder))
    .map((folder) => path.join(folder, executable(name)))
    .find(isExecutable);
}

export function executable(name: string): string {
  return process.platform === "win32" ? `${name}.exe` : name;
}

function isUntrusted(folder: string): boolean {
  const isInWorkspace = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(folder)) !== undefined;
  return isInWorkspace && !vscode.workspace.isTrusted;
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
