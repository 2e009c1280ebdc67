// Keeping, opening and sharing work.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { root } from "./browser.ts";
import { fragment, visit } from "./student.ts";

const read = (file: string) => readFileSync(path.join(root, "manual/exercises/class", file), "utf8");

visit("work survives a reload, a second tab, a new name and a deletion", async ({ open }) => {
  const one = await open();
  await one.write("mod! A { [S] op kept : -> S }");
  const other = await open();
  await other.press("New file");
  await other.write("in welcome\nred in A : kept .");
  await other.result(/^kept$/);
  await one.write("mod! A { [S] ops kept new : -> S eq kept = new . }");
  await other.result(/^new$/);
  await one.page.close();

  await other.menu("Rename…");
  await other.page.keyboard.type("welcome\n");
  await other.sees(".problem", "already a file");
  await other.page.getByLabel("Name", { exact: true }).fill("über 1");
  await other.page.keyboard.press("Enter");
  await other.menu("Delete");
  assert.deepEqual(await other.files(), ["welcome.cafe"]);
  await other.press("Undo");
  await other.page.reload();
  await other.result(/^new$/);
  assert.deepEqual(await other.files(), ["welcome.cafe", "über 1.cafe"]);

  await other.upload("welcome.cafe", "\uFEFF-- é\r\nred in NAT : 2 + 3 .\r\n");
  await other.result(/^5$/);
  await other.sees("#files [aria-current=true]", "welcome-2.cafe");
  assert.equal(await other.text(), "-- é\r\nred in NAT : 2 + 3 .\r\n");
  await other.upload("picture.png", Buffer.from([137, 0, 1]));
  await other.sees(".notice", "not a text file");
});

visit("a file is renamed when the storage has no room for two copies", async ({ open }) => {
  const student = await open();
  const text = "-- mine\n".repeat(100);
  await student.write(text);
  await student.page.evaluate(() => {
    for (let size = 1 << 23, count = 0; size > 100;) {
      try {
        localStorage.setItem(`filler ${++count}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await student.menu("Rename…");
  await student.page.keyboard.type("a\n");
  await student.page.reload();
  assert.deepEqual(await student.files(), ["a.cafe"]);
  assert.equal(await student.text(), text);
});

visit("a link's text stays text, and replaces nothing", async ({ open, address }) => {
  const markup = "<img src=x id=planted onerror=alert(1)>";
  const word = "<hr>";
  const text = `--> ${markup}\nmod! M { [S] ops ${word} b : -> S {constr} pred p : S eq p(${word}) = true . eq p(b) = false . trans ${word} => b . }
    verify in M : p from ${word} .\nred in STRING : "${markup}" .\n`;
  const student = await open();
  const { page } = student;
  await student.write("-- mine");
  await page.goto(
    address +
      fragment([
        { name: `${markup}.cafe`, text },
        { name: "welcome.cafe", text: "-- theirs" },
      ]),
  );
  await student.result("refuted");
  await student.result(markup);
  await student.sees(".report", word);
  await student.press("Share");
  const link = await student.link();
  assert.equal(await page.locator("#planted, #panel hr").count(), 0);
  assert.deepEqual(await student.files(), ["welcome.cafe", `shared/${markup}.cafe`, "shared/welcome.cafe"]);

  await student.write("-- changed");
  await page.goto(link);
  await student.sees("#files [aria-current=true]", "shared-2/");
  assert.equal(await student.text(), text);
  await student.press("welcome.cafe");
  assert.equal(await student.text(), "-- mine");

  for (const [bad, message] of [
    [link.slice(0, -9), "damaged"],
    [address + fragment([{ name: "../up.cafe", text: "" }]), "damaged"],
    [address + fragment({ name: 1 }), "damaged"],
    [address + fragment([{ name: "big.cafe", text: " ".repeat(5e6) }]), "too much"],
  ] as const) {
    await page.goto(bad);
    await student.sees(".notice", message);
    await student.press("Dismiss");
  }
  assert.equal((await student.files()).length, 4);
});

visit("a teacher's link sets a task", async ({ open }) => {
  const teacher = await open();
  await teacher.upload("task.cafe", read("task.cafe"));
  await teacher.upload("answer.cafe", "-- Your proofs go here.\n");
  await teacher.sees("#files [aria-current=true]", "answer.cafe");
  await teacher.menu("Set a task for students…");
  await teacher.page.getByLabel("by hand").check();
  await teacher.page.getByLabel("task.cafe").selectOption("with");
  const link = await teacher.link();
  await teacher.page.evaluate(() => localStorage.clear());
  await teacher.page.close();

  const student = await open(link);
  await student.mark("0 of 6 points");
  await student.sees("#task", "claim [swap :points 3]");
  await student.write(read("submissions/cy.cafe"));
  await student.mark("1 of 6 points");
  await student.write(read("submissions/ada.cafe"));
  await student.mark("6 of 6 points");
  await student.press("New file");
  await student.page.goto(link);
  await student.mark("6 of 6 points");
  assert.deepEqual(await student.files(), ["answer.cafe", "untitled.cafe"]);
});
