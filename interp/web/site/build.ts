// Writes the static site. The engine has to be built first, by engine/build.
import { build, transform } from "esbuild";
import { copyFileSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { examples } from "./library.ts";
import { licences } from "./licences.ts";
import { manualPages } from "./manual.ts";
import { root, site, web } from "./paths.ts";

const engine = path.join(root, "build/web/engine");
const write = (name: string, content: string | Uint8Array) => writeFileSync(path.join(site, name), content);
const copy = (file: string, folder = "") => copyFileSync(file, path.join(site, folder, path.basename(file)));

if (!existsSync(path.join(engine, "doppio.wasm"))) {
  console.error("The engine has not been built. `./dev web` builds it, and then the site.");
  process.exit(1);
}

rmSync(site, { recursive: true, force: true });
mkdirSync(path.join(site, "manual"), { recursive: true });

// Classic scripts, in an older syntax than the page needs, so that an old browser gets as far as saying so.
const { metafile } = await build({
  absWorkingDir: web,
  entryPoints: ["page/main.ts", "page/style.css", "workers/server.ts", "workers/runner.ts", "workers/graphviz.ts"],
  entryNames: "[name]",
  outdir: site,
  bundle: true,
  minify: true,
  target: "es2020",
  loader: { ".cafe": "text" },
  logOverride: { "empty-import-meta": "silent" },
  metafile: true,
});
for (const name of ["index.html", "icon.svg"]) copy(path.join(web, "page", name));

write("doppio.js", (await transform(readFileSync(path.join(engine, "doppio.js")), { minify: true })).code);
write("doppio.pack", gzipSync(readFileSync(path.join(engine, "doppio.wasm")), { level: 9 }));
for (const name of ["z3-built.js", "z3-built.wasm"]) copy(path.join(web, "node_modules/z3-solver/build", name));

const library = examples();
write("examples.json", JSON.stringify(library));
for (const [page, html] of manualPages(library)) write(`manual/${page}.html`, html);
for (const picture of globSync("manual/*.png", { cwd: root })) copy(path.join(root, picture), "manual");
write("licences.txt", licences(Object.keys(metafile.inputs)));
console.log(`The playground is in ${path.relative(root, site)}.`);
