// The page's hold on the worker that proves: it interrupts a job, and replaces a worker that fails or does not stop.
import type { FromRunner, Texts, ToRunner, WrittenFile, Z3State } from "../workers/messages.ts";

const PATIENCE = 2000; // Milliseconds from an interrupt to the end of the worker.

export interface RunnerListener {
  onEvent(json: string): void;
  onLost(reason: string): void;
  onWritten(files: WrittenFile[]): void;
  onZ3(state: Z3State): void;
}

export class Runner {
  readonly #code: WebAssembly.Module;
  readonly #listener: RunnerListener;
  #worker: Worker | undefined;
  #lease: string | undefined; // There is one while a job is out.
  #deadline: ReturnType<typeof setTimeout> | undefined;
  #isLoadingZ3 = false;

  constructor(code: WebAssembly.Module, listener: RunnerListener) {
    this.#code = code;
    this.#listener = listener;
    this.#start();
  }

  run(json: string, texts: Texts): void {
    this.#lease = URL.createObjectURL(new Blob(["."]));
    (this.#worker ?? this.#start()).postMessage({ kind: "job", json, texts, lease: this.#lease } satisfies ToRunner);
  }

  // Only Stop is urgent: an edit must not throw away a download of Z3 that the next run would begin again.
  interrupt(isUrgent: boolean): void {
    if (!this.#lease) return;
    URL.revokeObjectURL(this.#lease);
    if (isUrgent || !this.#isLoadingZ3) this.#deadline ??= setTimeout(() => this.#lose("It did not stop."), PATIENCE);
  }

  close(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#endJob();
  }

  #start(): Worker {
    const worker = (this.#worker = new Worker("runner.js"));
    worker.onmessage = ({ data }: MessageEvent<FromRunner>) => worker === this.#worker && this.#hear(data);
    worker.onerror = () => worker === this.#worker && this.#lose("The prover could not be started.");
    worker.postMessage({ kind: "start", code: this.#code } satisfies ToRunner);
    return worker;
  }

  #hear(news: FromRunner): void {
    switch (news.kind) {
      case "event":
        return this.#listener.onEvent(news.json);
      case "z3":
        this.#isLoadingZ3 = news.state === "loading";
        return this.#listener.onZ3(news.state);
      case "done":
        this.#endJob();
        return this.#listener.onWritten(news.written);
      case "crash":
        console.error(news.reason);
        return this.#lose("This needs more stack or memory than the browser gives.");
    }
  }

  #endJob(): void {
    if (this.#lease) URL.revokeObjectURL(this.#lease);
    clearTimeout(this.#deadline);
    this.#lease = this.#deadline = undefined;
    if (this.#isLoadingZ3) this.#listener.onZ3("over");
    this.#isLoadingZ3 = false;
  }

  // The next job starts a new worker, so one that cannot start is not tried for ever.
  #lose(reason: string): void {
    this.close();
    this.#listener.onLost(reason);
  }
}
