// The language server's view of the file in the editor. What is about an older text is dropped here.
import type { Diagnostic } from "vscode-languageserver-types";
import { Connection, type ConnectionListener } from "./connection.ts";
import { type Document, pathBeside } from "./document.ts";
import type { JobEvent } from "./protocol.ts";

const PAUSE_AFTER_CRASH = 1000; // Milliseconds without typing.

export interface ClientListener extends Omit<ConnectionListener, "onNotification"> {
  onJobEvent(event: JobEvent): void;
  onDiagnostics(diagnostics: Diagnostic[]): void;
  onStyleSheet(css: string): void;
}

// After a crash the server starts again only when the student does something, so a text cannot crash it in a loop.
export class Client {
  readonly #listener: ClientListener;
  #code: WebAssembly.Module | undefined;
  #connection: Connection | undefined;
  #restart: ReturnType<typeof setTimeout> | undefined;
  #document: Document | undefined;
  #version = 0; // It counts on from file to file, and so identifies a text.

  constructor(listener: ClientListener) {
    this.#listener = listener;
  }

  start(code: WebAssembly.Module): void {
    this.#code = code;
    this.#connect();
  }

  open(document: Document): void {
    if (this.#document) this.#connection?.notify("textDocument/didClose", this.#named());
    this.#document = { ...document };
    ++this.#version;
    if (this.#connection) this.#introduce(this.#connection);
    else this.#connect();
  }

  change(text: string): void {
    this.#document!.text = text;
    ++this.#version;
    this.#connection?.notify("textDocument/didChange", { ...this.#named(), contentChanges: [{ text }] });
    clearTimeout(this.#restart);
    if (!this.#connection) this.#restart = setTimeout(() => this.#connect(), PAUSE_AFTER_CRASH);
  }

  otherFilesChanged(): void {
    this.#connection?.sendFiles();
  }

  // A question about the text. The answer is null if the text has changed meanwhile.
  async ask<Answer>(method: string, parameters: object = {}): Promise<Answer | null> {
    const version = this.#version;
    const answer = await this.#connection?.request<Answer>(method, { ...this.#named(), ...parameters });
    return version === this.#version ? (answer ?? null) : null;
  }

  // A job that the student has asked for.
  async order<Answer>(method: string, parameters: object = {}): Promise<Answer | null> {
    this.#connect();
    return (await this.#connection?.request<Answer>(method, { ...this.#named(), ...parameters })) ?? null;
  }

  stop(): void {
    this.#connection?.stop();
  }

  async read(path: string): Promise<string | null> {
    return (await this.#connection?.read(path)) ?? null;
  }

  // With a bare name for its address, messages speak of the file by that name.
  #named() {
    return { textDocument: { uri: this.#document!.name, version: this.#version } };
  }

  #connect(): void {
    clearTimeout(this.#restart);
    if (this.#connection || !this.#code) return;
    const listener = this.#listener;
    const connection = (this.#connection = new Connection(this.#code, {
      ...listener,
      onNotification: (method, parameters) => {
        const news = parameters as JobEvent & { diagnostics: Diagnostic[] };
        if (news.version !== this.#version) return;
        if (method === "doppio/results") listener.onJobEvent(news);
        if (method === "textDocument/publishDiagnostics") listener.onDiagnostics(news.diagnostics);
      },
      onCrash: (hasStarted) => {
        this.#connection = undefined;
        listener.onSessionLost();
        listener.onCrash(hasStarted);
      },
    }));
    void connection.request<{ css: string }>("doppio/styleSheet").then((it) => it && listener.onStyleSheet(it.css));
    if (this.#document) this.#introduce(connection);
  }

  #introduce(connection: Connection): void {
    const { name, text, task } = this.#document!;
    connection.sendFiles();
    connection.notify("textDocument/didOpen", { textDocument: { ...this.#named().textDocument, text } });
    if (!task) return;
    const paths = (role: string) => task.files.filter((it) => it.role === role).map((it) => pathBeside(name, it.name));
    connection.notify("doppio/setTask", {
      ...this.#named(),
      task: { with: paths("with"), then: paths("then"), byHand: task.byHand, strict: task.strict },
    });
  }
}
