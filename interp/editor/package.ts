// Bundles the extension into build/, and packs that as a .vsix.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { grammar } from "./syntax/grammar.ts";

const here = import.meta.dirname;

/** The licences of the bundled libraries ask that they go with every copy. */
function noticesOf(inputs: string[]): string {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const licence = readdirSync(join(here, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!licence) throw new Error(`${folder} has no licence file`);
    return `${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(here, folder, licence), "utf8")}`;
  });
  return ["extension.cjs includes these libraries.", ...notices].join("\n\n");
}

export async function pack(packagePath: string): Promise<void> {
  const { metafile } = await build({
    absWorkingDir: here,
    entryPoints: ["src/extension.ts"],
    outfile: "build/extension.cjs",
    bundle: true,
    minify: true,
    metafile: true,
    platform: "node",
    target: "node18",
    external: ["vscode"],
  });
  writeFileSync(join(here, "build/notices.txt"), noticesOf(Object.keys(metafile.inputs)));
  writeFileSync(join(here, "build/cafeobj.tmLanguage.json"), JSON.stringify(grammar));
  mkdirSync(dirname(packagePath), { recursive: true });
  await createVSIX({ cwd: here, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
}

if (process.argv[1] === import.meta.filename) await pack(join(here, "../../build/doppio.vsix"));
