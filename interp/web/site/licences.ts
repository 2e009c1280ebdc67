// The licences of what the site holds that others wrote.
import { globSync, readFileSync } from "node:fs";
import path from "node:path";
import { root, web } from "./paths.ts";

// What is compiled into the engine, and where engine/build leaves its licence.
const COMPILED = {
  "GMP (https://gmplib.org), under the LGPL, version 3": "build/web/libraries/gmp/COPYING{.LESSERv3,v3}",
  "CaDiCaL (https://github.com/arminbiere/cadical)": "build/web/libraries/cadical/LICENSE",
  "fmt (https://fmt.dev)": "build/web/libraries/fmtlib/LICENSE*",
  "Emscripten (https://emscripten.org), with musl and libc++":
    "build/web/emscripten/lib/emscripten-*/{LICENSE,system/lib/libc/musl/COPYRIGHT,system/lib/libcxx/LICENSE.TXT}",
  "JSON for Modern C++ (https://json.nlohmann.me), under the MIT licence":
    "/usr/share/doc/nlohmann-json3-dev/copyright",
};

const NAMED = [
  "Boost (https://www.boost.org), under the Boost Software License 1.0: https://www.boost.org/LICENSE_1_0.txt",
  "Graphviz, in @viz-js/viz, under the Eclipse Public License: https://graphviz.org/license/\nIts source is at https://graphviz.org/download/source/",
  "Expat, in @viz-js/viz, under the MIT licence: https://github.com/libexpat/libexpat/blob/master/COPYING",
];

function section(title: string, pattern: string): string {
  const texts = globSync(pattern, { cwd: root })
    .sort()
    .map((file) => readFileSync(path.resolve(root, file), "utf8").trim());
  return [title, ...texts].join("\n\n");
}

// `inputs` are the files that went into the scripts.
export function licences(inputs: string[]): string {
  const bundled = inputs.flatMap((file) => /node_modules\/((@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []);
  const packages = [...new Set([...bundled, "z3-solver"])].sort().map((name) => {
    const folder = path.join(web, "node_modules", name);
    const { version, license } = JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8"));
    return section(`${name} ${version} (${license})`, path.join(path.relative(root, folder), "LICEN[CS]E*"));
  });
  const compiled = Object.entries(COMPILED).map(([title, pattern]) => section(title, pattern));
  return (
    ["The doppio playground includes the following work of others.", ...compiled, ...NAMED, ...packages].join(
      `\n\n${"=".repeat(80)}\n`,
    ) + "\n"
  );
}
