// Files in the fragment of a link, which a browser sends to no server: JSON, gzip (for its checksum too), base64url.
import { type Document, documentFrom, isName, MOST_BYTES } from "./document.ts";

const LONGEST_LINK = 500_000;
const MOST_FILES = 50;

class TooLarge extends Error {}

// A link to a task leads back to the student's own answer, if there is one. A link to files always shows those.
export type LinkKind = "files" | "task";

export const isTask = (fragment: string) => fragment.startsWith("#task=");
export const holdsFiles = (fragment: string) => fragment.startsWith("#files=") || isTask(fragment);

export async function fragmentFor(kind: LinkKind, documents: Document[]): Promise<string> {
  const json = new Blob([JSON.stringify(documents)]);
  const packed = await bytesOf(json.stream().pipeThrough(new CompressionStream("gzip")), Infinity);
  const letters = btoa(
    Array.from(new Uint8Array(await packed.arrayBuffer()), (it) => String.fromCharCode(it)).join(""),
  );
  if (json.size > MOST_BYTES || letters.length > LONGEST_LINK || documents.length > MOST_FILES)
    throw new Error("This is too much for a link. Save the files and send those.");
  return `#${kind}=` + letters.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

// The message of what it throws is for the student.
export async function documentsIn(fragment: string): Promise<Document[]> {
  try {
    const letters = fragment
      .slice(fragment.indexOf("=") + 1)
      .replaceAll("-", "+")
      .replaceAll("_", "/");
    if (letters.length > LONGEST_LINK) throw new TooLarge();
    const packed = new Blob([Uint8Array.from(atob(letters), (letter) => letter.charCodeAt(0))]);
    const json = await bytesOf(packed.stream().pipeThrough(new DecompressionStream("gzip")), MOST_BYTES);
    const documents = (JSON.parse(await json.text()) as unknown[]).map(documentFrom);
    if (documents.length > MOST_FILES) throw new TooLarge();
    if (documents.length === 0 || !documents.every(({ name }) => isName(name))) throw new TypeError();
    return documents;
  } catch (failure) {
    throw new Error(
      failure instanceof TooLarge
        ? "This link holds too much to be opened."
        : "This link is damaged. Perhaps it was cut short when it was copied.",
    );
  }
}

// A short link can unpack to gigabytes, so the bytes are counted as they come.
function bytesOf(stream: ReadableStream<Uint8Array>, most: number): Promise<Blob> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  const write = (part: Uint8Array) => {
    if ((most -= part.length) < 0) throw new TooLarge();
    parts.push(part.slice());
  };
  return stream.pipeTo(new WritableStream({ write })).then(() => new Blob(parts));
}
