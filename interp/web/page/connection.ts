// One life of the language server's worker and its runner: JSON-RPC with the first, and jobs carried between the two.
import type { FromServer, Texts, ToServer } from "../workers/messages.ts";
import { Runner, type RunnerListener } from "./runner.ts";

export interface ConnectionListener extends Pick<RunnerListener, "onWritten" | "onZ3"> {
  texts(): Texts;
  onNotification(method: string, parameters: unknown): void;
  onSessionLost(): void;
  onPromptStart(): void; // The server tells of the start of every other job.
  onCrash(hasStarted: boolean): void; // The connection is closed by then.
}

export class Connection {
  readonly #worker = new Worker("server.js");
  readonly #runner: Runner;
  readonly #listener: ConnectionListener;
  readonly #waiting = new Map<number, (result: unknown) => void>();
  #lastId = 0;
  #hasStarted = false;
  #isClosed = false;

  constructor(code: WebAssembly.Module, listener: ConnectionListener) {
    this.#listener = listener;
    this.#worker.onmessage = ({ data }: MessageEvent<FromServer>) => this.#isClosed || this.#hear(data);
    this.#worker.onerror = () => this.#crash("server.js could not be started");
    this.#post({ kind: "start", code });
    this.#runner = new Runner(code, {
      onEvent: (json) => this.#post({ kind: "event", json }),
      onLost: (reason) => {
        this.#post({ kind: "lost", reason });
        listener.onSessionLost();
      },
      onWritten: listener.onWritten,
      onZ3: listener.onZ3,
    });
    void this.request("initialize", { capabilities: {}, initializationOptions: { results: true, allowWriting: true } });
  }

  // Null if the server refuses, or crashes first.
  request<Answer>(method: string, params: object = {}): Promise<Answer | null> {
    return this.#ask((id) => this.#send({ id, method, params }));
  }

  notify(method: string, params: object): void {
    this.#send({ method, params }, method === "textDocument/didChange");
  }

  // A file of the engine, such as one of its library.
  read(path: string): Promise<string | null> {
    return this.#ask((id) => this.#post({ kind: "read", id, path }));
  }

  sendFiles(): void {
    this.#post({ kind: "files", texts: this.#listener.texts() });
    this.notify("workspace/didChangeWatchedFiles", { changes: [] });
  }

  stop(): void {
    void this.request("doppio/stop");
    this.#runner.interrupt(true);
  }

  #ask<Answer>(send: (id: number) => void): Promise<Answer | null> {
    return new Promise((resolve) => {
      this.#waiting.set(++this.#lastId, resolve as (result: unknown) => void);
      send(this.#lastId);
    });
  }

  // JSON can spell half of a surrogate pair, which UTF-8 cannot hold. Its replacement is as long.
  #send(message: object, isEdit = false): void {
    const mend = (_: string, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value);
    this.#post({ kind: "message", json: JSON.stringify({ jsonrpc: "2.0", ...message }, mend), isEdit });
  }

  #post(order: ToServer): void {
    this.#worker.postMessage(order);
  }

  #hear(news: FromServer): void {
    if (news.kind === "crash") return this.#crash(news.reason);
    this.#hasStarted = true;
    if (news.kind === "job") {
      if (JSON.parse(news.json).kind === "prompt") this.#listener.onPromptStart();
      return this.#runner.run(news.json, this.#listener.texts());
    }
    if (!news.wantsJob) this.#runner.interrupt(false);
    for (const json of news.messages) {
      const { id, method, params, result } = JSON.parse(json);
      if (method === undefined) {
        this.#waiting.get(id)?.(result ?? null);
        this.#waiting.delete(id);
      } else if (id === undefined) {
        this.#listener.onNotification(method, params);
      } else {
        this.#send({ id, result: null }); // It asks only for a refresh of hints, which the page gets as results.
      }
    }
  }

  #crash(reason: string): void {
    console.error(reason);
    this.#isClosed = true;
    this.#worker.terminate();
    this.#runner.close();
    for (const resolve of this.#waiting.values()) resolve(null);
    this.#listener.onCrash(this.#hasStarted);
  }
}
