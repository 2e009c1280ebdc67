// The status bar: the progress, or the last verdict, of the document in front.
import * as vscode from "vscode";
import { advance, idle, type Progress } from "./progress.ts";
import type { Results } from "./protocol.ts";

const looks = {
  busy: { icon: "$(sync~spin) " },
  good: { icon: "$(pass) " },
  bad: { icon: "$(error) ", background: "statusBarItem.errorBackground" },
  conditional: { icon: "$(warning) ", background: "statusBarItem.warningBackground" },
  neutral: { icon: "" },
} as const;

export class StatusBar {
  private readonly item = vscode.window.createStatusBarItem("verdict", vscode.StatusBarAlignment.Left);
  private readonly progress = new Map<string, Progress>();
  private uri: string | undefined;
  private hasServer = false;

  constructor() {
    this.item.name = "doppio";
  }

  follow(document: vscode.TextDocument | undefined): void {
    this.uri = document?.uri.toString();
    this.draw();
  }

  hear(results: Results, isCurrent: boolean): void {
    if (isCurrent) this.progress.set(results.uri, advance(this.progress.get(results.uri) ?? idle, results));
    else this.progress.delete(results.uri);
    this.draw();
  }

  forget(document: vscode.TextDocument): void {
    if (this.progress.delete(document.uri.toString())) this.draw();
  }

  reset(hasServer: boolean): void {
    this.hasServer = hasServer;
    this.progress.clear();
    this.draw();
  }

  dispose(): void {
    this.item.dispose();
  }

  private draw(): void {
    const isBusy = [...this.progress.values()].some(({ status }) => status === "busy");
    void vscode.commands.executeCommand("setContext", "doppio.busy", isBusy);
    if (!this.uri) return this.item.hide();
    if (!vscode.workspace.isTrusted)
      return this.show({ text: "off in Restricted Mode", status: "neutral" }, "workbench.trust.manage", "Manage trust");
    if (!this.hasServer) return this.show({ text: "not running", status: "neutral" }, "doppio.restart", "Start doppio");
    const progress = this.progress.get(this.uri) ?? idle;
    if (progress.status === "busy") this.show(progress, "doppio.stop", "Stop");
    else this.show(progress, "doppio.showReport", "Show the report");
  }

  private show({ text, status }: Progress, command: string, tooltip: string): void {
    const look = looks[status];
    this.item.text = `${look.icon}doppio: ${text}`;
    this.item.backgroundColor = "background" in look ? new vscode.ThemeColor(look.background) : undefined;
    this.item.command = command;
    this.item.tooltip = tooltip;
    this.item.show();
  }
}
