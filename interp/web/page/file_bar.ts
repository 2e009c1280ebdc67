// The row of files above the editor, and the File menu.
import { messageOf } from "../workers/messages.ts";
import { readDocument, saveDocument } from "./disk.ts";
import { baseName, isName, pathBeside } from "./document.ts";
import { button, byId, element } from "./dom.ts";
import { notify, showDialog } from "./notices.ts";
import type { Workspace } from "./workspace.ts";

export function showFiles(workspace: Workspace): void {
  const row = byId("files");
  const hadFocus = row.contains(document.activeElement);
  row.replaceChildren(
    ...workspace.documents.map(({ name }) =>
      Object.assign(
        button(name, () => workspace.select(name), "tab"),
        {
          ariaCurrent: String(name === workspace.current.name),
          title: name,
          ondblclick: () => rename(workspace),
        },
      ),
    ),
  );
  const current = row.querySelector<HTMLElement>("[aria-current=true]")!;
  row.scrollLeft = Math.min(
    current.offsetLeft,
    Math.max(row.scrollLeft, current.offsetLeft + current.offsetWidth - row.clientWidth),
  );
  if (hadFocus) current.focus();
}

export async function openFiles(workspace: Workspace, files: File[]): Promise<void> {
  for (const file of files) {
    try {
      workspace.open(await readDocument(file));
    } catch (failure) {
      notify(messageOf(failure), "bad");
    }
  }
}

function rename(workspace: Workspace): void {
  const old = workspace.current.name;
  const input = element("input", { value: baseName(old), required: true, spellcheck: false, autocapitalize: "off" });
  const problem = element("p", { className: "problem", role: "alert" });
  const run = () => {
    const typed = input.value.trim().replace(/^[^.]+$/, "$&.cafe");
    const name = pathBeside(old, typed);
    problem.textContent = !isName(typed)
      ? "A name starts with a letter or a digit, has no / \\ or :, and is at most 80 characters long."
      : name !== old && workspace.find(name)
        ? "There is already a file of that name."
        : "";
    if (!problem.textContent && name !== old) workspace.rename(name);
    return !problem.textContent;
  };
  showDialog("Rename the file", [element("label", { className: "field" }, "Name", input), problem], {
    label: "Rename",
    run,
  });
  input.select();
}

function remove(workspace: Workspace): void {
  const { name } = workspace.current;
  notify(`${name} was deleted.`, "neutral", { label: "Undo", run: workspace.remove(name) });
}

export function connectFileMenu(workspace: Workspace, focusEditor: () => void): void {
  const chooser = byId<HTMLInputElement>("chooser");
  chooser.onchange = () => openFiles(workspace, [...chooser.files!]).then(() => (chooser.value = ""));
  byId("new").onclick = () => (workspace.create(), focusEditor());
  byId("open").onclick = () => chooser.click();
  byId("save").onclick = () => saveDocument(workspace.current);
  byId("rename").onclick = () => rename(workspace);
  byId("delete").onclick = () => remove(workspace);

  const menu = byId("file-menu");
  menu.addEventListener("click", () => menu.hidePopover(), { capture: true });
  menu.addEventListener("beforetoggle", () => {
    const { bottom, right } = byId("file").getBoundingClientRect();
    Object.assign(menu.style, { top: `${bottom + 4}px`, right: `${innerWidth - right}px` });
  });

  // Left to itself, the browser would leave the page for a dropped file, and the editor would paste it.
  const takeDrop = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") void openFiles(workspace, [...event.dataTransfer.files]);
  };
  addEventListener("dragover", takeDrop, { capture: true });
  addEventListener("drop", takeDrop, { capture: true });
}
