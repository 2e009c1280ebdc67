// Headless Chromium, and the built site on loopback.
import { createReadStream, existsSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { chromium } from "playwright-core";

export const root = path.resolve(import.meta.dirname, "../../..");
export const site = path.join(root, "build/web/site");

const types: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

// As plain a web space as there is: no compression and no special headers. `extra` has further files by their paths;
// null hides one.
export async function serve(extra: Record<string, string | null> = {}) {
  const server = createServer((request, response) => {
    const name = new URL(request.url!, "http://localhost").pathname.replace(/\/$/, "/index.html");
    const file = path.join(site, name);
    const isThere = name in extra ? extra[name] !== null : existsSync(file) && statSync(file).isFile();
    response.writeHead(isThere ? 200 : 404, { "Content-Type": types[path.extname(name)] ?? "application/octet-stream" });
    if (isThere && !(name in extra)) createReadStream(file).pipe(response);
    else response.end(extra[name]);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { address: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close: () => server.close() };
}

export function launch() {
  const onPath = process.env.PATH!.split(":").map((folder) => path.join(folder, "chromium"));
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
