// Headless Chromium, and the built site on loopback.
import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

export { root, site } from "../site/paths.ts";
export { serve } from "../site/server.ts";

export function launch() {
  const onPath = process.env.PATH!.split(":").map((folder) => path.join(folder, "chromium"));
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
