// The built site on loopback, as plain a web space as there is: no compression and no special headers.
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { site } from "./paths.ts";

const types: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".txt": "text/plain; charset=utf-8",
};

// `extra` has further files by their paths; null hides one. `sent` gathers the paths of the files that were sent.
export async function serve(extra: Record<string, string | null> = {}, { port = 0, folder = "/" } = {}) {
  const sent: string[] = [];
  const server = createServer((request, response) => {
    const asked = URL.parse(request.url!, "http://localhost")?.pathname.replace(/\/$/, "/index.html") ?? "";
    const name = asked.slice(folder.length - 1);
    const file = path.join(site, name);
    const isThere = asked.startsWith(folder) && (name in extra ? extra[name] !== null : isFile(file));
    response.writeHead(isThere ? 200 : 404, {
      "Content-Type": types[path.extname(name)] ?? "application/octet-stream",
    });
    if (isThere) sent.push(name);
    if (isThere && !(name in extra)) createReadStream(file).pipe(response);
    else response.end(extra[name]);
  });
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(port, "127.0.0.1", resolve));
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}${folder}`;
  return { address, sent, close: () => server.close() };
}

function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
