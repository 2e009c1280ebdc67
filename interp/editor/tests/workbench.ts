// code-server on loopback, with the extension installed in a scratch profile, and headless Chromium in front of it.
// CODE_SERVER and CHROMIUM name the programs if they are not on the PATH.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { pack } from "../package.ts";

const quiet = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "window.autoDetectColorScheme": true,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export interface Workbench {
  page: Page;
  setMachineSettings(settings: object): void;
}

/** Opens a folder with these files, which is not yet trusted. `cleanUp` is given what has to be undone. */
export async function openWorkbench(files: Record<string, string>, cleanUp: AsyncDisposableStack): Promise<Workbench> {
  const home = mkdtempSync(join(tmpdir(), "doppio-"));
  cleanUp.defer(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  function write(path: string, text: string): void {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const setMachineSettings = (settings: object) => write("data/Machine/settings.json", JSON.stringify(settings));
  for (const [name, text] of Object.entries(files)) write(join("course", name), text);
  const password = randomUUID();
  write("config.yaml", `auth: password\npassword: ${password}\nbind-addr: 127.0.0.1:0\n`);
  write("data/User/settings.json", JSON.stringify(quiet));
  setMachineSettings({});

  const program = process.env["CODE_SERVER"] ?? "code-server";
  const profile = ["--config", join(home, "config.yaml"), "--user-data-dir", join(home, "data")];
  profile.push("--extensions-dir", join(home, "extensions"));
  // conda-forge's code-server takes `node` from the PATH, and needs the one that stands beside it.
  const path = [...(isAbsolute(program) ? [dirname(program)] : []), process.env["PATH"]].join(delimiter);
  const env = { ...process.env, PATH: path, HOME: home, EXTENSIONS_GALLERY: "{}" };
  await pack(join(home, "doppio.vsix"));
  execFileSync(program, [...profile, "--install-extension", join(home, "doppio.vsix")], { env, timeout: 60_000 });
  const server = spawn(program, [...profile, "--disable-telemetry", "--disable-update-check", "--disable-proxy"], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  cleanUp.defer(async () => {
    // The whole group, which has the extension host and doppio.
    if (server.pid && server.exitCode === null) process.kill(-server.pid);
    await exited;
  });
  const address = await new Promise<string>((resolve, reject) => {
    server.stdout.on("data", (data) => {
      const found = /listening on (http:\S+)/.exec(String(data))?.[1];
      if (found) resolve(found);
    });
    setTimeout(() => reject(new Error("code-server does not start")), 60_000).unref();
    exited.then(() => reject(new Error("code-server has ended")), reject);
  });

  const onPath = (process.env["PATH"] ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const browser = await chromium.launch({
    executablePath: process.env["CHROMIUM"] ?? onPath.find(existsSync),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  cleanUp.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1400, height: 850 } });
  page.setDefaultTimeout(Number(process.env["PATIENCE_SECONDS"] ?? 60) * 1000);
  await page.goto(`${address}?folder=${encodeURIComponent(join(home, "course"))}`, { timeout: 60_000 });
  await page.locator("input[name=password]").fill(password);
  await page.keyboard.press("Enter");
  await page.locator(".explorer-item").first().waitFor({ timeout: 60_000 });
  return { page, setMachineSettings };
}
