// A student's file, and the rules for its name. Links and storage are not trusted to hold one.

export const MOST_BYTES = 2_000_000; // Of a file that is opened, and of all that a link holds.

export interface TaskFile {
  name: string;
  text: string;
  role: "with" | "then" | "included"; // Read before the answer, after it, or only by an `in`.
}

export interface Task {
  title: string;
  files: TaskFile[];
  byHand: boolean;
  strict: boolean;
}

export interface Document {
  name: string;
  text: string; // Its lines end in "\n".
  task?: Task;
  usesReturns?: boolean; // It was opened with Windows's line ends, and is saved with them.
}

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);
export const pathBeside = (path: string, name: string) => folderOf(path) + name;
export const withPlainLines = (text: string) => text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");

const UNFIT = /[\p{Cc}\p{Cf}\p{Cs}/\\:]/gu;
const LONGEST_NAME = 80;

export function isName(name: string): boolean {
  return name.length <= LONGEST_NAME && name.search(UNFIT) < 0 && /^[^.\s~]/.test(name);
}

export function fitName(name: string): string {
  const fit = name.slice(-LONGEST_NAME).replace(UNFIT, "-");
  return fit.replace(/^[.\s~]+/, "") || "untitled.cafe";
}

function expect(condition: boolean): asserts condition {
  if (!condition) throw new TypeError("this is not a file of the playground");
}

function namedText(value: unknown): { name: string; text: string } {
  const { name, text } = value as Record<string, unknown>;
  expect(typeof name === "string" && typeof text === "string" && name.split("/", 9).every(isName));
  expect(name.split("/").length < 9);
  return { name, text: withPlainLines(text) };
}

function taskFrom(value: unknown): Task {
  const { title, files, byHand, strict } = value as Record<string, unknown>;
  expect(typeof title === "string" && Array.isArray(files) && files.length <= 100);
  const taskFile = (file: TaskFile) => {
    expect(["with", "then", "included"].includes(file.role));
    return { ...namedText(file), role: file.role };
  };
  return { title: title.slice(0, 200), files: files.map(taskFile), byHand: byHand === true, strict: strict === true };
}

// Throws if it is none.
export function documentFrom(value: unknown): Document {
  const { task, usesReturns } = value as Record<string, unknown>;
  return {
    ...namedText(value),
    ...(task === undefined ? {} : { task: taskFrom(task) }),
    ...(usesReturns === true ? { usesReturns } : {}),
  };
}

// Of all that the mark of an answer rests on, by FNV-1a.
export function fingerprint({ task, text }: Document): number {
  let hash = 0x811c9dc5;
  for (const letter of JSON.stringify([task && taskFrom(task), text]))
    hash = Math.imul(hash ^ letter.codePointAt(0)!, 0x01000193);
  return hash;
}

export function isSameTask(one: Task | undefined, other: Task | undefined): boolean {
  return JSON.stringify(one && taskFrom(one)) === JSON.stringify(other && taskFrom(other));
}
