import path from "node:path";

export const root = path.resolve(import.meta.dirname, "../../..");
export const web = path.join(root, "interp/web");
export const site = path.join(root, "build/web/site");
