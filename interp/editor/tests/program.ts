// Where the tests find the project and its program.
import { join, resolve } from "node:path";

export const root = join(import.meta.dirname, "../../..");
export const doppio = resolve(process.env["DOPPIO"] ?? join(root, "build/doppio"));
