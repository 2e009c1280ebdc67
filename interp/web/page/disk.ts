// Opening and saving files of the student's computer.
import { baseName, type Document, fitName, MOST_BYTES, withPlainLines } from "./document.ts";
import { element } from "./dom.ts";

function decode(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

// The message of what it throws is for the student.
export async function readDocument(file: File): Promise<Document> {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is too large: the limit is ${MOST_BYTES / 1e6} MB.`);
  const text = decode(new Uint8Array(await file.arrayBuffer()));
  if (text.includes("\0")) throw new Error(`${file.name} is not a text file.`);
  return { name: fitName(file.name), text: withPlainLines(text), usesReturns: text.includes("\r\n") };
}

export function save(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: baseName(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function saveDocument({ name, text, usesReturns }: Document): void {
  save(name, usesReturns ? text.replaceAll("\n", "\r\n") : text);
}
