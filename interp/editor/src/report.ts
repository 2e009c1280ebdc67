// The report in a panel beside the editor. It follows the document in front, and its results as they come.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server.ts";

const policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

// The page follows the system's colours and is laid out for a whole window. Here it has to follow the editor's theme.
const style = `
  :root { color-scheme: light; background: var(--vscode-editor-background); }
  :root:has(.vscode-dark, .vscode-high-contrast:not(.vscode-high-contrast-light)) { color-scheme: dark; }
  body { margin: 1rem auto; font-size: 14px; color: var(--vscode-editor-foreground); }
  h1 { font-size: 1.2rem; }
  h2 { font-size: 1.05rem; margin-top: 1.5rem; }
  code, pre { font-family: var(--vscode-editor-font-family); color: inherit; }
  table { display: block; overflow-x: auto; }
  h1 + p + table { display: none; } /* The table of files, which has one row here. */
  code { background: none; padding: 0; }
  .chart b, .chart p *, .chart .own { background: var(--vscode-editor-background); }`;

// Each new page makes the panel lay itself out again, so a burst of results gives one page.
const pauseMilliseconds = 300;

export class ReportPanel {
  private readonly server: Server;
  private panel: vscode.WebviewPanel | undefined;
  private document: vscode.TextDocument | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(server: Server) {
    this.server = server;
  }

  show(): void {
    if (this.panel) return this.panel.reveal(undefined, true);
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: false, enableForms: false, localResourceRoots: [], enableFindWidget: true };
    this.panel = vscode.window.createWebviewPanel("doppio.report", "Report", place, options);
    this.panel.onDidDispose(() => (this.panel = undefined));
    void this.draw();
  }

  follow(document: vscode.TextDocument | undefined): void {
    this.document = document;
    this.refresh();
  }

  refresh(): void {
    if (!this.panel) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      void this.draw();
    }, pauseMilliseconds);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.panel?.dispose();
  }

  private async draw(): Promise<void> {
    const document = this.document;
    const report = document && (await this.server.ask<{ html: string }>("doppio/report", document));
    if (!this.panel || document !== this.document) return;
    const path = document?.fileName ?? "";
    // The panel is narrow, and the document's whole path stands at each of its results.
    const places = /<h2>.*?<\/h2>|<\w+ class="place">.*?<\//g;
    const page =
      report?.html.replace(places, (place) => place.replace(path, () => basename(path))) ??
      `<p>${document ? "doppio has no report." : "Open a CafeOBJ file."}</p>`;
    this.panel.title = document ? `Report: ${basename(path)}` : "Report";
    // The policy comes first, so that it holds whatever the page says.
    this.panel.webview.html = `<!DOCTYPE html><meta http-equiv="Content-Security-Policy" content="${policy}">
      ${page}<style>${style}</style>`;
  }
}
