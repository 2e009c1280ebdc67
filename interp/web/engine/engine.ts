// The interpreter as WebAssembly, for a worker. Its calls block until they are done.
import { callZ3, loadZ3 } from "./z3.ts";

// What the C++ asks of the script; see os.cpp.
export interface Host {
  regionBytes: number; // The size of each heap. A session has five.
  takeInterrupt(): boolean;
  loadZ3(): string;
  callZ3(name: string, values: (number | string | number[])[]): number | null;
}

// The part of Emscripten's files in memory that is used.
export interface Files {
  mkdirTree(path: string): void;
  chdir(path: string): void;
  writeFile(path: string, content: string | Uint8Array): void;
  readFile(path: string): Uint8Array;
  readdir(path: string): string[];
  unlink(path: string): void;
  lstat(path: string): { mode: number };
  isDir(mode: number): boolean;
}

// `Server` of shell/lsp/server.h. The lists hold the JSON of messages for the client.
export interface LanguageServer {
  receive(message: string): string[];
  publish(): string[];
  hear(event: string): string[];
  loseJob(reason: string): string[];
  takeJob(): string; // Empty if there is none.
  wantsJob(): boolean;
}

// See exports.cpp. If a call throws, the browser has cut it short, and the engine must not be used again.
export interface Exports {
  FS: Files;
  LanguageServer: new () => LanguageServer;
  runJob(job: string, send: (event: string) => void): void; // `Runner` of shell/lsp/runner.h.
  batch(path: string): string;
}

declare const Module: (options: object) => Promise<Exports>; // From doppio.js.

// The site holds it compressed, since not every web space would do that.
export async function compileEngine(address: URL): Promise<WebAssembly.Module> {
  const response = await fetch(address);
  if (!response.ok || !response.body) throw new Error(`${address.pathname} could not be loaded (${response.status})`);
  const bytes = response.body.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(bytes, { headers: { "Content-Type": "application/wasm" } }));
}

// doppio.js and Z3's files are beside the worker's script.
export function startEngine(
  code: WebAssembly.Module,
  options: Pick<Host, "regionBytes" | "takeInterrupt"> & Partial<Host>,
): Promise<Exports> {
  importScripts("doppio.js");
  return Module({
    host: { loadZ3, callZ3, ...options } satisfies Host,
    instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) {
      receive(new WebAssembly.Instance(code, imports));
    },
  });
}
