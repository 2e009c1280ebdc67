// The examples and exercises, read from the project's own files.
import { globSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Task } from "../page/document.ts";
import type { Example } from "../page/library.ts";
import { root } from "./paths.ts";

const read = (file: string) => readFileSync(path.join(root, file), "utf8");
const find = (pattern: string) => globSync(pattern, { cwd: root }).sort();

function example(file: string, group: string, name = path.basename(file)): Example {
  // The engine has `specs` as its library, where `in` finds a file by its name.
  const text = read(file).replace(/^in (\.\.\/)+specs\/(.*)\.cafe$/gm, "in $2");
  const comment = (/^(-- .*\n)+/.exec(text)?.[0] ?? "").replace(/^-- /gm, "").replaceAll("\n", " ").replaceAll("`", "");
  return { path: file, group, name, text, summary: /^.*?\.(?= )/.exec(comment)?.[0] ?? comment };
}

// An exercise's heading has the command that marks it, which the page carries out by itself.
function exercise(file: string): Example {
  const plain = example(file, "Exercises");
  const command = /^-- +doppio check (.*)\n/m.exec(plain.text);
  if (!command) throw new Error(`${file} does not say how it is marked`);
  const options = command[1]!;
  const task: Task = {
    title: plain.name.replace(/^(\d+)-(.*)\.cafe$/, "Exercise $1, $2"),
    files: [...options.matchAll(/--(with|then) (\S+)/g)].map(([, role, name]) => ({
      name: name!,
      text: read(path.join(path.dirname(file), name!)),
      role: role as "with" | "then",
    })),
    byHand: options.includes("--by-hand"),
    strict: options.includes("--strict"),
  };
  return { ...plain, text: plain.text.replace(command[0], ""), task };
}

// A proof must not have the name of a specification, or its `in` would read itself.
function proof(file: string): Example {
  const [folder, name] = [path.basename(path.dirname(file)), path.basename(file, ".cafe")];
  return example(file, "Proofs", `${folder}-${name === folder ? "proof" : name}.cafe`);
}

export function examples(): Example[] {
  const proofs = new Set([...find("proofscores/qlock/*.cafe"), ...find("proofscores/*/*.cafe")]);
  return [
    ...find("manual/exercises/*.cafe").map(exercise),
    ...[...proofs].map(proof),
    ...find("specs/*.cafe").map((file) => example(file, "Specifications")),
    ...find("manual/exercises/class/*.cafe").map((file) => example(file, "For teachers")),
  ];
}
