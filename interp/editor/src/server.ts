// The life of `doppio lsp`. There is one for the window, and none until the workspace is trusted.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node.js";
import type { Results } from "./protocol.ts";

export const documents = ["file", "untitled"].map((scheme) => ({ language: "cafeobj", scheme }));

const options = ["autoRun", "autoSeconds", "libraryPath", "with", "then", "byHand", "strict", "allowWriting"];

/** Why `program` cannot serve, if it cannot. */
async function faultOf(program: string): Promise<string | undefined> {
  try {
    const { stdout } = await promisify(execFile)(program, ["--version"], { timeout: 10_000 });
    return stdout.startsWith("doppio ") ? undefined : `The program "${program}" is not doppio.`;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    return code === "ENOENT" ? `The program "${program}" was not found.` : `"${program}" does not start: ${message}.`;
  }
}

async function complain(fault: string): Promise<void> {
  const advice = 'Install doppio, and put it on the PATH or give its full path in the setting "doppio.path".';
  if (await vscode.window.showErrorMessage(`${fault} ${advice}`, "Open Settings"))
    await vscode.commands.executeCommand("workbench.action.openSettings", "doppio.path");
}

/** A line that is half typed always has an error. Its hint would stand at the cursor, and it is a diagnostic too. */
function isInTheWay(document: vscode.TextDocument, { label, position }: vscode.InlayHint): boolean {
  const editor = vscode.window.activeTextEditor;
  const isAtCursor = editor?.document === document && editor.selection.active.line === position.line;
  return isAtCursor && typeof label === "string" && label.startsWith("error:");
}

export class Server {
  private readonly log = vscode.window.createOutputChannel("doppio: server");
  private readonly files = vscode.workspace.createFileSystemWatcher("**/*.cafe");
  private readonly results = new vscode.EventEmitter<Results>();
  private readonly state = new vscode.EventEmitter<boolean>();
  private client: LanguageClient | undefined;
  // Starts and stops wait for each other, so that there are never two servers.
  private turn = Promise.resolve();

  readonly onResults = this.results.event;
  /** Tells whether the server runs. Either way, the earlier results are gone. */
  readonly onState = this.state.event;

  restart(): Promise<void> {
    return (this.turn = this.turn.then(() => this.stop()).then(() => this.start()));
  }

  /** The answer, or nothing if there is no server or it fails. */
  async ask<Answer>(method: string, document?: vscode.TextDocument): Promise<Answer | undefined> {
    await this.turn;
    if (!this.client?.isRunning()) return undefined;
    const textDocument = document && this.client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    try {
      return await this.client.sendRequest<Answer>(method, { textDocument });
    } catch (error) {
      this.log.appendLine(`${method}: ${String(error)}`);
      return undefined;
    }
  }

  /** Tries again after a failed start, since the program may have been installed in the meantime. */
  async ensureRunning(): Promise<boolean> {
    await this.turn;
    if (!this.client?.isRunning()) await this.restart();
    return this.client?.isRunning() ?? false;
  }

  async dispose(): Promise<void> {
    await (this.turn = this.turn.then(() => this.stop()));
    vscode.Disposable.from(this.log, this.files, this.results, this.state).dispose();
  }

  private async start(): Promise<void> {
    if (!vscode.workspace.isTrusted) return;
    const settings = vscode.workspace.getConfiguration("doppio");
    const command = settings.get<string>("path") || "doppio";
    const fault = await faultOf(command);
    if (fault) return void complain(fault);
    const chosen = Object.fromEntries(options.map((name) => [name, settings.get(name)]));
    this.client = new LanguageClient(
      "doppio",
      { command, args: ["lsp"] },
      {
        documentSelector: documents,
        initializationOptions: { ...chosen, results: true },
        synchronize: { fileEvents: this.files },
        outputChannel: this.log,
        middleware: {
          provideInlayHints: async (document, range, token, next) =>
            (await next(document, range, token))?.filter((hint) => !isInTheWay(document, hint)),
        },
      },
    );
    this.client.onNotification("doppio/results", (results: Results) => this.results.fire(results));
    this.client.onDidChangeState(({ newState }) => this.state.fire(newState === State.Running));
    // The client itself tells the user of a failure.
    await this.client.start().catch((error) => this.log.appendLine(String(error)));
  }

  private async stop(): Promise<void> {
    await this.client?.dispose().catch((error) => this.log.appendLine(String(error)));
    this.client = undefined;
  }
}
