// Runs files in the WebAssembly build as `doppio -batch` does.
import { compileEngine, startEngine } from "../engine/engine.ts";

// A file whose name says so meets what the browser does when its stack runs out, after half a second.
let questionsLeft = Infinity;
function takeInterrupt(): boolean {
  if (--questionsLeft === 0) throw new RangeError("cut short");
  return false;
}

const started = compileEngine(new URL("doppio.pack", location.href)).then((code) =>
  startEngine(code, { regionBytes: 96 << 20, takeInterrupt }),
);

onmessage = async ({ data: { files, folder, name } }) => {
  const engine = await started;
  for (const [path, bytes] of Object.entries<string>(files)) {
    engine.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    engine.FS.writeFile(
      path,
      Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)),
    );
  }
  engine.FS.chdir(folder);
  questionsLeft = name === "cut-short.cafe" ? 5 : Infinity;
  const start = performance.now();
  try {
    postMessage({ output: engine.batch(name), seconds: (performance.now() - start) / 1000 });
  } catch (failure) {
    postMessage({ output: `\ncrashed: ${failure}`, hasCrashed: true });
  }
};
