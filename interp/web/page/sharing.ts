// Making and opening links: to show one's files, or to set a task.
import { messageOf } from "../workers/messages.ts";
import { baseName, type Document, folderOf, type TaskFile } from "./document.ts";
import { button, type Child, element, hint } from "./dom.ts";
import { documentsIn, fragmentFor, holdsFiles, isTask, type LinkKind } from "./links.ts";
import { notify, showDialog } from "./notices.ts";
import type { Workspace } from "./workspace.ts";

const bare = (document: Document): Document => ({ ...document, name: baseName(document.name) });

function neighbours({ current, documents }: Workspace): Document[] {
  return documents.filter((other) => other !== current && folderOf(other.name) === folderOf(current.name)).map(bare);
}

function choice(label: string, checked = false) {
  const box = element("input", { type: "checkbox", checked });
  return { box, row: element("label", { className: "choice" }, box, label) };
}

// The link follows the choices. What `chosen` throws is shown in its place.
function showLinkDialog(kind: LinkKind, title: string, choices: Child[], chosen: () => Document[]): void {
  const link = element("input", { readOnly: true, ariaLabel: "Link", onfocus: () => link.select() });
  const note = element("p", { className: "hint", role: "status" });
  const copy = button(
    "Copy",
    async () => {
      link.select();
      try {
        await navigator.clipboard.writeText(link.value);
        note.textContent = "Copied.";
      } catch {
        note.textContent = "The browser did not let the page copy it. The link is selected: copy it yourself.";
      }
    },
    "primary",
  );
  let turn = 0;
  const update = async () => {
    const mine = ++turn;
    let [address, text] = ["", "The text is in the link itself. Nothing is sent to a server."];
    link.value = "";
    try {
      address = location.href.split("#")[0] + (await fragmentFor(kind, chosen()));
    } catch (failure) {
      text = messageOf(failure);
    }
    if (mine === turn) [link.value, note.textContent, copy.disabled] = [address, text, !address];
  };
  showDialog(title, [
    element("div", { oninput: update }, ...choices),
    element("div", { className: "row" }, link, copy),
    note,
  ]);
  void update().then(() => document.activeElement === link && link.select());
}

export function share(workspace: Workspace): void {
  const current = bare(workspace.current);
  const others = neighbours(workspace).map((document) => ({ document, ...choice(document.name) }));
  showLinkDialog(
    "files",
    "Share as a link",
    [
      element("p", {}, "Whoever opens the link gets a copy of ", element("b", {}, current.name), " as it is now."),
      others.length > 0 &&
        element("fieldset", {}, element("legend", {}, "Add the files that it reads"), ...others.map(({ row }) => row)),
    ],
    () => [current, ...others.filter(({ box }) => box.checked).map(({ document }) => document)],
  );
}

export function setTask(workspace: Workspace): void {
  const { name, text } = bare(workspace.current);
  const roles = {
    "": "Left out",
    with: "Task, read first (--with)",
    then: "Task, read last (--then)",
    included: "Only read by in",
  };
  const others = neighbours(workspace).map((document) => ({
    document,
    role: element("select", {}, ...Object.entries(roles).map(([value, label]) => element("option", { value }, label))),
  }));
  const title = element("input", { value: name.replace(/\.[^.]*$/, ""), maxLength: 200 });
  const byHand = choice("Proofs must be written by hand (--by-hand)");
  const strict = choice("Nothing may be taken on trust (--strict)");
  showLinkDialog(
    "task",
    "Set a task",
    [
      element(
        "p",
        {},
        "Students start from ",
        element("b", {}, name),
        ". The claims to prove are in another file, which they can read but not change.",
      ),
      element("label", { className: "field" }, "Title", title),
      element(
        "fieldset",
        {},
        element("legend", {}, "Your other files"),
        others.length === 0 && hint("There are none. Make a file with the claims first."),
        ...others.map(({ document, role }) =>
          element("label", { className: "row" }, element("span", {}, document.name), role),
        ),
      ),
      byHand.row,
      strict.row,
    ],
    () => {
      const files = others
        .filter(({ role }) => role.value)
        .map(({ document, role }) => ({ name: document.name, text: document.text, role: role.value }) as TaskFile);
      if (files.every(({ role }) => role === "included")) throw new Error("Choose the file that holds the task.");
      return [
        { name, text, task: { title: title.value, files, byHand: byHand.box.checked, strict: strict.box.checked } },
      ];
    },
  );
}

// The fragment is taken off the address, so that a reload shows the student's work and not the link again.
export async function openLink(workspace: Workspace): Promise<void> {
  const fragment = location.hash;
  if (!holdsFiles(fragment)) return;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const documents = await documentsIn(fragment);
    if (isTask(fragment)) workspace.open(documents[0]!);
    else workspace.openTogether(documents);
  } catch (failure) {
    notify(messageOf(failure), "bad");
  }
}
