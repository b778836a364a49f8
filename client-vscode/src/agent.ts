import { homedir } from "node:os";
import * as vscode from "vscode";
import { Server } from "./server";

/** Offers the editor's agent an MCP server for each folder that has something to trace. */
export function agentServers(server: Server): vscode.Disposable {
  const changes = new vscode.EventEmitter<void>();
  let offered: vscode.McpStdioServerDefinition[] = [];

  async function update(): Promise<void> {
    if (server.phase !== "running" || !server.command) return;
    const { command, environment } = server;
    const folders = (await server.overview()).filter((folder) => folder.has_items);
    const definitions = folders.map(({ root, folder }) => {
      const label = folders[1] ? `reqlens ${folder}` : "reqlens";
      const definition = new vscode.McpStdioServerDefinition(label, command, ["mcp", "--root", vscode.Uri.parse(root).fsPath], environment);
      definition.cwd = vscode.Uri.file(homedir());
      return definition;
    });
    if (JSON.stringify(definitions) === JSON.stringify(offered)) return;
    offered = definitions;
    changes.fire();
  }

  return vscode.Disposable.from(
    changes,
    // A failed request is in the log, and the next change asks again.
    server.onDidChange(() => update().catch(() => undefined)),
    vscode.lm.registerMcpServerDefinitionProvider("reqlens", {
      onDidChangeMcpServerDefinitions: changes.event,
      provideMcpServerDefinitions: () => offered,
    }),
  );
}
