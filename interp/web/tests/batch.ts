// `doppio -batch`, in a browser.
import { buildSync } from "esbuild";
import { globSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { launch, root, serve } from "./browser.ts";

// The files that match `patterns` are there, under the same paths as in the project.
export async function openBatch(patterns: string[], hidden: string[] = []) {
  const worker = buildSync({
    entryPoints: [path.join(import.meta.dirname, "batch_worker.ts")],
    bundle: true,
    write: false,
  });
  const server = await serve({
    "/blank.html": "",
    "/batch.js": worker.outputFiles[0]!.text,
    ...Object.fromEntries(hidden.map((name) => [name, null])),
  });
  const browser = await launch();
  const page = await browser.newPage();
  await page.goto(server.address + "blank.html");
  const paths = globSync(patterns, { cwd: root }).filter((name) => statSync(path.resolve(root, name)).isFile());
  const files = Object.fromEntries(
    paths.map((name) => [path.resolve("/doppio", name), readFileSync(path.resolve(root, name), "latin1")]),
  );
  await page.evaluate((files) => Object.assign(window, { files }), files);
  return {
    // A file that is not among those is given with its text.
    run: (file: string, text?: string) =>
      page.evaluate(
        (request) =>
          new Promise<{ output: string; seconds: number }>((resolve) => {
            const state = window as unknown as { worker?: Worker; files: object };
            const files = { ...(state.worker ? {} : state.files), ...request.own };
            state.worker ??= new Worker("batch.js");
            state.worker.onmessage = ({ data }) => {
              if (data.hasCrashed) state.worker = void state.worker!.terminate();
              resolve(data);
            };
            state.worker.postMessage({ ...request, files });
          }),
        {
          folder: path.dirname(path.resolve("/doppio", file)),
          name: path.basename(file),
          own: text === undefined ? {} : { [path.resolve("/doppio", file)]: text },
        },
      ),
    async close() {
      await browser.close();
      server.close();
    },
  };
}
