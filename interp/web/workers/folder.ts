// The student's files, in an engine's memory.
import type { Files } from "../engine/engine.ts";
import { HOME, type Texts, type WrittenFile } from "./messages.ts";

export class Folder {
  readonly #files: Files;
  #texts: Texts = new Map();

  constructor(files: Files) {
    this.#files = files;
    files.mkdirTree(HOME);
    files.chdir(HOME);
  }

  // Afterwards it holds these and no others.
  fill(texts: Texts): void {
    for (const path of this.#pathsIn(HOME)) this.#files.unlink(path);
    this.#texts = texts;
    for (const [name, text] of texts) {
      const path = `${HOME}/${name}`;
      try {
        this.#files.mkdirTree(path.slice(0, path.lastIndexOf("/")));
        this.#files.writeFile(path, text);
      } catch {
        // A file and a folder have one name. Whatever reads the file will say that it is missing.
      }
    }
  }

  // What a job has written since `fill`.
  written(): WrittenFile[] {
    return this.#pathsIn(HOME)
      .map((path) => ({ name: path.slice(HOME.length + 1), bytes: this.#files.readFile(path).slice() }))
      .filter(({ name, bytes }) => this.#texts.get(name)?.toWellFormed() !== decode(bytes));
  }

  read(path: string): string | null {
    try {
      return decode(this.#files.readFile(path));
    } catch {
      return null;
    }
  }

  #pathsIn(folder: string): string[] {
    return this.#files
      .readdir(folder)
      .filter((name) => name !== "." && name !== "..")
      .map((name) => `${folder}/${name}`)
      .flatMap((path) => (this.#files.isDir(this.#files.lstat(path).mode) ? this.#pathsIn(path) : path));
  }
}

function decode(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}
