// A student's first hour, in a real editor. Each step starts where the last one ended.
// With SCREENSHOTS set to a folder, each leaves a picture there.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { doppio, root } from "./program.ts";
import { openWorkbench } from "./workbench.ts";

const plus = `-- Addition, by recursion on the left.
mod! P {
  [N]
  op z : -> N {constr}
  op succ : N -> N {constr}
  op _+_ : N N -> N
  eq z + Y:N = Y .
  eq succ(X:N) + Y:N = succ(X + Y) .
}
`;

const files = {
  ".vscode/settings.json": JSON.stringify({ "doppio.path": "/chosen/by/the/folder" }),
  "plus.cafe": `${plus}red in P : succ(z) + z .
lemma in P : X:N + z = X .
lemma in P : X:N + z = z .
red in STRING : "<b>bold</b>" .
`,
  "cases.cafe": `${plus}claim [zero] in P : X:N + z = X .\nopen P .\n  red z + z = z .\nclose\n`,
  "stuck.cafe": `${plus}open P .\n  op n : -> N .\n  red n + z = n .\nclose\n`,
  "qlock-ots.cafe": readFileSync(join(root, "specs/qlock-ots.cafe"), "utf8"),
  "mutex.cafe": "in qlock-ots.cafe\nopen QLOCK-OTS .\n  verify inv1 from init infer .\nclose\n",
  "loop.cafe": "mod! L { [T] op a : -> T  eq a = a . }\nred in NAT : 20 + 22 .\nred in L : a .\n",
  "lamp.cafe": `mod! LAMP { [L] ops on off broken : -> L {constr}
  trans [up] : off => on .  trans [down] : on => off .  trans [fuse] : on => broken .
  op works : L -> Bool  eq works(on) = true .  eq works(off) = true .  eq works(broken) = false . }
modelcheck in LAMP : off |= [] works(S:L) .
`,
};

test("the extension in code-server", async (context) => {
  await using cleanUp = new AsyncDisposableStack();
  const { page, setMachineSettings } = await openWorkbench(files, cleanUp);
  const { keyboard } = page;
  const editor = page.locator(".editor-group-container .monaco-editor").first();
  const report = page.frameLocator("iframe.webview").frameLocator("#active-frame");

  const within = (place: Locator, text: string | RegExp) => place.filter({ hasText: text }).first();
  const see = (selector: string, text: string | RegExp) => within(page.locator(selector), text).waitFor();
  const line = (text: string | RegExp) => within(editor.locator(".view-line"), text);
  const word = (text: string, inLine: string) => line(inLine).getByText(text).first();
  const colour = (place: Locator) => place.evaluate((element) => getComputedStyle(element).color);
  const status = (text: string) => see(".statusbar-item", `doppio: ${text}`);
  const press = (button: string) =>
    page.locator(".editor-actions").getByRole("button", { name: button }).first().click();

  async function open(name: string): Promise<void> {
    await page.getByRole("treeitem", { name }).first().dblclick();
    await page.locator(`.monaco-editor[data-uri$="${name}"]`).click({ position: { x: 300, y: 450 } });
  }

  async function picture(name: string): Promise<void> {
    const folder = process.env["SCREENSHOTS"];
    if (folder) await page.screenshot({ path: join(folder, `vscode-${name.replaceAll(" ", "-")}.png`) });
  }

  async function applyAction(title: string, place: Locator): Promise<void> {
    await place.click();
    await keyboard.press("Control+.");
    await see(".action-widget .monaco-list-row", title);
    await picture(title);
    await keyboard.press("Enter");
  }

  const step = (name: string, act: () => Promise<void>) => context.test(name, () => act().finally(() => picture(name)));

  await step("restricted", async () => {
    setMachineSettings({ "doppio.path": "/no/such/doppio" });
    await open("plus.cafe");
    await status("off in Restricted Mode");
    await editor.getByText("mod!", { exact: true }).waitFor();
    const colours = [word("mod!", "mod! P"), word("Addition", "Addition"), word("succ", "op succ"), word("N", "[N]")];
    assert.equal(new Set(await Promise.all(colours.map(colour))).size, colours.length);
  });

  await step("missing program", async () => {
    await within(page.locator(".statusbar-item"), "doppio: off").click();
    await page
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click();
    await see(".notification-list-item", 'The program "/no/such/doppio" was not found');
    await status("not running");
    await page.locator("[class*=modal-editor] .codicon-close:visible").first().click();
    await picture("not found");
    await page.locator(".notification-list-item").first().hover();
    await page.getByRole("button", { name: "Clear Notification" }).first().click();
  });

  await step("results", async () => {
    setMachineSettings({ "doppio.path": doppio });
    await open("plus.cafe");
    await status("failed");
    await line(/\+\sz\s\.\s*succ\(z\)/).waitFor();
    await line(/=\sX\s\.\s*proved/).waitFor();
    await line(/=\sz\s\.\s*refuted/).waitFor();
    await editor.locator(".squiggly-error").first().waitFor();
    // Only the server knows that this word is an operator.
    assert.equal(await colour(word("succ", "red in P")), await colour(word("succ", "op succ")));
  });

  await step("run", async () => {
    await press("Run");
    await see(".output-view .view-line", "[run failed]");
    await status("run failed");
  });

  await step("report", async () => {
    await keyboard.press("Control+j");
    await press("Show Report");
    await report.locator("article .bad", { hasText: "refuted" }).first().waitFor();
    const policy = await report.locator("meta[http-equiv]").first().getAttribute("content");
    assert.match(policy ?? "", /^default-src 'none'/);
    const frame = page.frameLocator("iframe.webview").locator("#active-frame");
    assert.doesNotMatch((await frame.getAttribute("sandbox")) ?? "", /allow-scripts/);
    assert.equal(await report.locator("b", { hasText: "bold" }).count(), 0);
  });

  await step("completion", async () => {
    await open("plus.cafe");
    await keyboard.type("lemma in P : ");
    await within(report.locator("li"), "plus.cafe:14").waitFor();
    await keyboard.type("su", { delay: 200 });
    await see(".suggest-widget .monaco-list-row", "succ");
    await picture("suggestions");
    await keyboard.press("Tab");
    await keyboard.type("(z) + z = succ(z) .\n");
    await within(report.locator("article h3"), /proved.*succ\(z\)/).waitFor();
  });

  await step("diagnostics", async () => {
    await keyboard.type("red in P : suc(z) .");
    await keyboard.press("Escape");
    await within(report.locator("li"), "`suc`").waitFor();
    await word("suc", "suc(z) .").hover();
    await see(".monaco-hover", "`suc`");
  });

  await step("why", async () => {
    await open("stuck.cafe");
    await status("failed");
    await word("red", "red n").hover();
    await see(".monaco-hover .rendered-markdown", /split\son/);
  });

  await step("missing case", async () => {
    await open("cases.cafe");
    await editor.locator(".squiggly-error, .squiggly-warning").first().waitFor();
    await applyAction("Insert the missing case", word("claim", "claim"));
    await status("passed, 1 of 1 points");
  });

  await step("inferred lemmas", async () => {
    await open("mutex.cafe");
    await line(/infer\s\.\s*proved/).waitFor();
    await applyAction("Insert the inferred lemmas", word("verify", "verify"));
    await line(/lemma1\sfrom\sinit\s\.\s*proved/).waitFor();
    await press("Check");
    await status("passed");
    await within(report.locator("article h3"), /proved.*lemma1/).waitFor();
  });

  await step("dark", async () => {
    await open("lamp.cafe");
    await report.locator("figure.path").waitFor();
    const light = await colour(report.locator("td code").first());
    await page.emulateMedia({ colorScheme: "dark" });
    await report.locator("body.vscode-dark").waitFor();
    assert.notEqual(await colour(report.locator("td code").first()), light);
  });

  await step("loop", async () => {
    await open("loop.cafe");
    await see(".statusbar-item", /doppio: line 3, .*rewrites/);
    await within(report.locator("pre"), "42").waitFor();
    await picture("running");
    await keyboard.press("Control+Home");
    await keyboard.type("red in NAT : 6 * 9 .\n");
    await line(/9\s\.\s*54/).waitFor();
    await see(".statusbar-item", /doppio: line 4, .*rewrites/);
    await press("Stop");
    await status("stopped");
    await line(/a\s\.\s*interrupted/).waitFor();
  });

  await step("restart", async () => {
    await press("Restart");
    await status("line 4");
    await press("Stop");
    await status("stopped");
  });
});
