// A student at the playground, for the tests of the page. The site is in a subfolder of its web space.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import type { BrowserContext, Page } from "playwright-core";
import { launch, serve } from "./browser.ts";

const browser = await launch();
after(() => browser.close());

export const fragment = (value: unknown, kind = "files") =>
  `#${kind}=${gzipSync(JSON.stringify(value)).toString("base64url")}`;

export class Student {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  press(name: string): Promise<void> {
    return this.page.getByRole("button", { name, exact: true }).first().click();
  }

  async menu(item: string): Promise<void> {
    await this.press("File");
    await this.press(item);
  }

  // In place of the file's text.
  async write(text: string): Promise<void> {
    await this.page.locator("#editor .cm-content").focus();
    await this.page.keyboard.press("Control+a");
    await this.page.keyboard.insertText(text);
  }

  upload(name: string, content: string | Buffer): Promise<void> {
    return this.page.setInputFiles("#chooser", { name, mimeType: "text/plain", buffer: Buffer.from(content) });
  }

  async command(input: string): Promise<void> {
    await this.page.fill("#prompt-input", input);
    await this.page.keyboard.press("Enter");
  }

  sees(selector: string, text: string | RegExp): Promise<void> {
    return this.page.locator(selector, { hasText: text }).first().waitFor();
  }

  // A result about the text as it is now.
  result(text: string | RegExp): Promise<void> {
    return this.page.locator("body:not(.stale-results) #editor").getByTitle(text).first().waitFor();
  }

  mark(text: string | RegExp): Promise<void> {
    return this.sees("body:not(.stale-check) .verdict", text);
  }

  async download(start: () => Promise<void>): Promise<string> {
    const [file] = await Promise.all([this.page.waitForEvent("download"), start()]);
    return Buffer.concat(await (await file.createReadStream()).toArray()).toString();
  }

  text(): Promise<string> {
    return this.download(() => this.page.keyboard.press("Control+s"));
  }

  files(): Promise<string[]> {
    return this.page.locator("#files button").allTextContents();
  }

  async link(): Promise<string> {
    const field = this.page.getByRole("textbox", { name: "Link" });
    await this.page.waitForFunction(() => document.querySelector<HTMLInputElement>("[aria-label=Link]")?.value);
    const link = await field.inputValue();
    await this.press("Close");
    return link;
  }
}

interface Visit {
  address: string;
  sent: string[];
  context: BrowserContext;
  open(address?: string): Promise<Student>; // In a new tab.
}

// Every test also shows that the page throws nothing, keeps to its security policy, and asks no other host.
export function visit(
  name: string,
  body: (visit: Visit) => Promise<void>,
  extra: Parameters<typeof serve>[0] = {},
): void {
  test(name, async () => {
    const server = await serve(extra, { folder: "/course/doppio/" });
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
    const faults: string[] = [];
    context.setDefaultTimeout(Number(process.env.DOPPIO_PATIENCE ?? 60_000));
    context.on("weberror", (error) => faults.push(String(error.error().stack)));
    context.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
    context.on("request", (request) => {
      if (!/^(blob|data):/.test(request.url()) && !request.url().startsWith(server.address)) faults.push(request.url());
    });
    const open = async (address = server.address) => {
      const page = await context.newPage();
      await page.goto(address);
      return new Student(page);
    };
    try {
      await body({ ...server, context, open });
      assert.deepEqual(faults, []);
    } catch (failure) {
      console.log(faults, await context.pages().at(-1)?.innerText("body"));
      throw failure;
    } finally {
      await context.close();
      server.close();
    }
  });
}
