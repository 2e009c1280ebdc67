// Z3's own build for browsers. It is large, so it is fetched only when a proof needs arithmetic; and the proof is
// waiting on the stack then, so every step here blocks. No thread of Z3's is started, which spares the web space the
// headers that threads would need.

type Z3Module = Record<string, (...words: number[]) => number | undefined> & {
  HEAPU8: Uint8Array;
  HEAPU32: Uint32Array;
};

declare const initZ3: (options: object) => Promise<Z3Module>; // From z3-built.js.

let z3: Z3Module | undefined;

function download(address: string): ArrayBuffer {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${address} gave status ${request.status}`);
  return request.response;
}

// The empty string, or why it is not there.
export function loadZ3(): string {
  try {
    importScripts("z3-built.js");
    const code = new WebAssembly.Module(download("z3-built.wasm"));
    void initZ3({
      instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => object) {
        return receive(new WebAssembly.Instance(code, imports));
      },
      onRuntimeInitialized(this: Z3Module) {
        z3 = this;
      },
    });
    return z3 ? "" : "it did not start";
  } catch (failure) {
    return failure instanceof Error ? failure.message : String(failure);
  }
}

// Null if the call failed. Z3's state is unknown after that, so no further call is answered.
export function callZ3(name: string, values: (number | string | number[])[]): number | null {
  const module = z3;
  if (!module) return null;
  const blocks: number[] = [];
  const copy = (bytes: Uint8Array): number => {
    const block = module._malloc!(bytes.length + 1)! >>> 0;
    if (block === 0) throw new RangeError("Z3 is out of memory");
    module.HEAPU8.set(bytes, block);
    blocks.push(block);
    return block;
  };
  const word = (value: number | string | number[]): number => {
    if (typeof value === "number") return value;
    if (typeof value === "string") return copy(new TextEncoder().encode(value + "\0"));
    return copy(new Uint8Array(Uint32Array.from(value).buffer));
  };
  try {
    // This build cannot take a function, and doppio only ever asks for errors to be ignored.
    const exported = name === "Z3_set_error_handler" ? "_set_noop_error_handler" : "_" + name;
    const result = module[exported]!(...values.map(word).slice(0, exported.startsWith("_Z3") ? undefined : 1)) ?? 0;
    for (const block of blocks) module._free!(block);
    return result >>> 0;
  } catch (failure) {
    console.error(`${name} failed:`, failure);
    z3 = undefined;
    return null;
  }
}
