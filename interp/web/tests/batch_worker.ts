// Runs files in the WebAssembly build as `doppio -batch` does.
import { compileEngine, startEngine } from "../engine/engine.ts";

const started = compileEngine(new URL("doppio.pack", location.href)).then((code) =>
  startEngine(code, { regionBytes: 96 << 20, takeInterrupt: () => false }),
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
  const start = performance.now();
  try {
    postMessage({ output: engine.batch(name), seconds: (performance.now() - start) / 1000 });
  } catch (failure) {
    postMessage({ output: `\ncrashed: ${failure}`, hasCrashed: true });
  }
};
