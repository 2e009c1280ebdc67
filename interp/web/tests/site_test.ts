// The built site's own files.
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import type { Example } from "../page/library.ts";
import { root, site } from "../site/paths.ts";

const read = (folder: string, name: string) => readFileSync(path.join(folder, name), "utf8");
const examples: Example[] = JSON.parse(read(site, "examples.json"));

test("every link in the manual leads somewhere", () => {
  const targets = globSync("manual/*.html", { cwd: site }).flatMap((page) =>
    [...read(site, page).matchAll(/data-target="(.*?)"/g)].map((match) => match[1]!),
  );
  assert.ok(targets.length > 100);
  const leadsSomewhere = (target: string) => {
    if (target === "examples" || examples.some((example) => example.path === target)) return true;
    const [page, heading] = target.split("#");
    return read(site, `manual/${page}.html`).includes(heading ? `id="manual-${heading}"` : "<h1");
  };
  assert.deepEqual(
    targets.filter((target) => !leadsSomewhere(target)),
    [],
  );
});

test("each exercise has its task, and lacks its solution", () => {
  const names = globSync("*.cafe", { cwd: path.join(root, "tests/solutions") });
  assert.ok(names.length > 0);
  const code = (text: string) => text.replace(/^--.*\n/gm, "").trim();
  for (const name of names) {
    assert.equal(examples.find((example) => example.name === name)?.task?.files.length, 1);
    const solution = code(read(root, `tests/solutions/${name}`));
    assert.ok(!examples.some(({ text }) => code(text).includes(solution)));
  }
});
