// The student's files. Each edit is stored at once, under a key for that file alone, so two tabs do not undo each
// other's work. Nothing here replaces a file's text except an edit of that file.
import type { Texts } from "../workers/messages.ts";
import { baseName, type Document, documentFrom, fitName, folderOf, isSameTask, pathBeside } from "./document.ts";
import { onChangeInOtherTab, recall, remember, storedKeys } from "./storage.ts";

const FILE = "file:";

interface Entry {
  document: Document;
  added: number;
  stored: string | null; // What this tab last saw in the storage.
}

export interface WorkspaceListener {
  onChange(): void; // Of anything but an edit in this tab.
  onStorage(isKept: boolean): void;
}

export class Workspace {
  readonly #entries = new Map<string, Entry>();
  readonly #unstored = new Set<string>();
  readonly #listener: WorkspaceListener;
  #current: string;

  constructor(listener: WorkspaceListener) {
    this.#listener = listener;
    for (const key of storedKeys()) this.#load(key);
    this.#current = recall("current", "sessionStorage") ?? recall("current") ?? "";
    onChangeInOtherTab((key) => this.#load(key) && this.#changed());
    addEventListener("beforeunload", (event) => this.#unstored.size > 0 && event.preventDefault());
  }

  get documents(): Document[] {
    return [...this.#entries.values()].sort((one, other) => one.added - other.added).map((entry) => entry.document);
  }

  get current(): Document {
    return this.find(this.#current) ?? this.documents[0]!;
  }

  find(name: string): Document | undefined {
    return this.#entries.get(name)?.document;
  }

  // The student's own, not one that came by a link.
  answerTo({ task }: Document): Document | undefined {
    return task && this.documents.find((it) => !folderOf(it.name) && isSameTask(it.task, task));
  }

  // What the engine sees. `in` prefers a file of the student's to the library's and to one in a link's folder. So a
  // task sees none of them, and a link's files see only each other.
  texts(): Texts {
    const { name, task, text } = this.current;
    const seen = task ? [] : this.documents.filter((document) => document.name.startsWith(folderOf(name)));
    const texts = new Map(seen.map((document) => [document.name, document.text]));
    for (const file of task?.files ?? []) texts.set(pathBeside(name, file.name), file.text);
    return texts.set(name, text);
  }

  select(name: string): void {
    this.#current = name;
    remember("current", name, "sessionStorage");
    remember("current", name);
    this.#changed();
  }

  edit(text: string): void {
    const entry = this.#entries.get(this.current.name)!;
    entry.document.text = text;
    this.#store(entry);
  }

  // Under another name if its own is taken. If the same file or an answer to the same task is here, that is shown.
  open(document: Document): void {
    this.select((this.answerTo(document) ?? this.#copyOf(document))?.name ?? this.#add(document));
  }

  create(name = "untitled.cafe", text = ""): void {
    this.select(this.#add({ name, text }));
  }

  // They get a folder of their own, where they find each other and hide none of the student's files.
  openTogether(documents: Document[]): void {
    for (let number = 1; ; ++number) {
      const folder = number === 1 ? "shared/" : `shared-${number}/`;
      const moved = documents.map((document) => ({ ...document, name: folder + document.name }));
      if (!this.documents.some(({ name }) => folderOf(name) === folder)) moved.forEach((one) => this.#add(one));
      else if (!moved.every((one) => this.#copyOf(one))) continue;
      return this.select(moved[0]!.name);
    }
  }

  rename(name: string): void {
    const { document, added } = this.#entries.get(this.current.name)!;
    const renamed = this.#add({ ...document, name }, added);
    this.#forget(document.name);
    if (this.#unstored.has(renamed)) this.#store(this.#entries.get(renamed)!); // There may be room now.
    this.select(renamed);
  }

  // Gives the way to undo it.
  remove(name: string): () => void {
    const { document, added } = this.#entries.get(name)!;
    const place = this.documents.indexOf(document);
    this.#forget(name);
    this.select(this.documents[Math.max(place - 1, 0)]?.name ?? "");
    return () => this.select(this.#add(document, added));
  }

  #copyOf({ name, text, task }: Document): Document | undefined {
    const here = this.find(name);
    return here?.text === text && isSameTask(here.task, task) ? here : undefined;
  }

  #add(document: Document, added = Math.max(0, ...[...this.#entries.values()].map((it) => it.added)) + 1): string {
    const isTaken = (name: string) =>
      this.#entries.has(name) || document.task?.files.some((file) => pathBeside(name, file.name) === name);
    let name = document.name;
    for (let number = 2; isTaken(name); ++number)
      name = pathBeside(name, fitName(baseName(document.name).replace(/(\.[^.]*)?$/, `-${number}$1`)));
    const entry = { document: { ...document, name }, added, stored: null };
    this.#entries.set(name, entry);
    this.#store(entry);
    return name;
  }

  #forget(name: string): void {
    this.#entries.delete(name);
    remember(FILE + name, null);
    this.#noteStored(name, true);
  }

  #store(entry: Entry): void {
    const { name } = entry.document;
    // A tab that was asleep may have missed what another wrote. Then both texts are kept.
    const rival = recall(FILE + name) === entry.stored ? undefined : stored(FILE + name);
    const json = JSON.stringify({ ...entry.document, added: entry.added });
    const isKept = remember(FILE + name, json);
    if (isKept) entry.stored = json;
    this.#noteStored(name, isKept);
    if (!isKept || !rival || rival.document.text === entry.document.text) return;
    this.#add(rival.document);
    queueMicrotask(() => this.#changed());
  }

  #noteStored(name: string, isKept: boolean): void {
    if (isKept) this.#unstored.delete(name);
    else this.#unstored.add(name);
    this.#listener.onStorage(this.#unstored.size === 0);
  }

  // False if nothing has changed. A text that could not be stored exists only here, so it stays.
  #load(key: string): boolean {
    const name = key.slice(FILE.length);
    if (!key.startsWith(FILE) || this.#unstored.has(name)) return false;
    const entry = stored(key);
    if (entry?.document.name !== name) return this.#entries.delete(name);
    this.#entries.set(name, entry);
    return true;
  }

  #changed(): void {
    if (this.#entries.size === 0) this.#add({ name: "untitled.cafe", text: "" });
    this.#listener.onChange();
  }
}

function stored(key: string): Entry | undefined {
  try {
    const json = recall(key)!;
    const value = JSON.parse(json);
    return { document: documentFrom(value), added: Number(value.added) || 0, stored: json };
  } catch {
    return undefined;
  }
}
