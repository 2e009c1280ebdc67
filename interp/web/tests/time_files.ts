// For `tests/bench/run --web`: runs each file that standard input names, and answers with a line of JSON.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { openBatch } from "./batch.ts";

const batch = await openBatch([]);
for await (const path of createInterface({ input: process.stdin }))
  console.log(JSON.stringify(await batch.run(path, readFileSync(path, "latin1"))));
await batch.close();
