// Joins the server to the commands, the status bar, the output channel and the report.
import { basename } from "node:path";
import * as vscode from "vscode";
import { outcomeOf } from "./progress.ts";
import type { Results } from "./protocol.ts";
import { ReportPanel } from "./report.ts";
import { documents, Server } from "./server.ts";
import { StatusBar } from "./status.ts";

const { commands, languages, window, workspace } = vscode;

let running: Server | undefined;

function openDocument(uri: string): vscode.TextDocument | undefined {
  return workspace.textDocuments.find((document) => document.uri.toString() === uri);
}

/** Writes what a Run or a Check prints. Automatic runs leave the channel alone. */
function print(output: vscode.OutputChannel, results: Results): void {
  if (results.kind === "auto") return;
  // Clearing the channel here would race with the first results, and lose them.
  if (results.event === "start")
    output.appendLine(`\n[${results.kind} ${basename(vscode.Uri.parse(results.uri).path)}]`);
  if (results.event === "result" && results.kind === "run") output.append(results.output);
  if (results.event !== "end") return;
  if (results.omitted) output.appendLine(`[${results.omitted} more results are left out]`);
  if (results.check) output.append(results.check.text);
  else output.appendLine(`[${results.state === "done" && !results.failed ? "done" : outcomeOf(results).text}]`);
}

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server());
  const output = window.createOutputChannel("doppio");
  const status = new StatusBar();
  const report = new ReportPanel(server);
  // The last CafeOBJ document in front. It stays so while the focus is in the report or the output.
  let current: vscode.TextDocument | undefined;

  function follow(document: vscode.TextDocument | undefined): void {
    current = document;
    status.follow(document);
    report.follow(document);
  }

  function followEditor(): void {
    const document = window.activeTextEditor?.document;
    if (document && languages.match(documents, document)) follow(document);
  }

  /** A button passes the address of its file, which need not be the one in front. */
  function onDocument(act: (document: vscode.TextDocument) => unknown): (uri?: unknown) => Promise<void> {
    return async (uri) => {
      const document = uri instanceof vscode.Uri ? openDocument(uri.toString()) : current;
      if (!document || !languages.match(documents, document))
        return void window.showInformationMessage("Open a CafeOBJ file from the disk first.");
      follow(document);
      if (await server.ensureRunning()) await act(document);
    };
  }

  function run(document: vscode.TextDocument): Promise<unknown> {
    output.show(true);
    return server.ask("doppio/run", document);
  }

  function check(document: vscode.TextDocument): Promise<unknown> {
    report.show();
    return server.ask("doppio/check", document);
  }

  context.subscriptions.push(
    output,
    status,
    report,
    commands.registerCommand("doppio.run", onDocument(run)),
    commands.registerCommand("doppio.check", onDocument(check)),
    commands.registerCommand(
      "doppio.showReport",
      onDocument(() => report.show()),
    ),
    commands.registerCommand("doppio.stop", () => server.ask("doppio/stop")),
    commands.registerCommand("doppio.restart", () => server.restart()),
    server.onResults((results) => {
      status.hear(results, openDocument(results.uri)?.version === results.version);
      print(output, results);
      if (results.uri === current?.uri.toString() && results.event !== "running") report.refresh();
    }),
    server.onState((isRunning) => {
      status.reset(isRunning);
      report.refresh();
    }),
    window.onDidChangeActiveTextEditor(followEditor),
    // A change of language closes the document and opens it again.
    workspace.onDidOpenTextDocument(followEditor),
    workspace.onDidChangeTextDocument(
      ({ document, contentChanges }) => contentChanges.length > 0 && status.forget(document),
    ),
    workspace.onDidCloseTextDocument((document) => {
      status.forget(document);
      if (document === current) follow(undefined);
    }),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("doppio") && server.restart()),
    workspace.onDidGrantWorkspaceTrust(() => {
      status.reset(false);
      void server.restart();
    }),
  );
  followEditor();
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.dispose();
}
