// Pictures of graphs. Graphviz is fetched when the first one comes into view, and works in a worker.
import type { FromGraphviz } from "../workers/messages.ts";
import { element } from "./dom.ts";

const PATIENCE_SECONDS = 30;

let worker: Worker | undefined;
let queue = Promise.resolve();

function layOut(dot: string): Promise<FromGraphviz> {
  return new Promise((resolve) => {
    const end = (answer: FromGraphviz) => {
      clearTimeout(timer);
      if ("failure" in answer) worker = void worker?.terminate();
      resolve(answer);
    };
    const timer = setTimeout(end, PATIENCE_SECONDS * 1000, {
      failure: `It took more than ${PATIENCE_SECONDS} seconds.`,
    });
    worker ??= new Worker("graphviz.js");
    worker.onmessage = ({ data }) => end(data);
    worker.onerror = () => end({ failure: "Graphviz could not be loaded." });
    worker.postMessage(dot);
  });
}

// As an image, a picture can neither run nor restyle anything.
async function draw(figure: Element): Promise<void> {
  if (!figure.isConnected) return;
  const note = figure.querySelector("p")!;
  const answer = await layOut(figure.querySelector("pre.dot")!.textContent);
  if ("failure" in answer) return void (note.textContent = `There is no picture. ${answer.failure}`);
  note.replaceWith(
    element("label", { className: "place" }, element("input", { type: "checkbox" }), " full size"),
    element("img", {
      alt: figure.querySelector("figcaption")?.textContent ?? "A graph",
      src: `data:image/svg+xml,${encodeURIComponent(answer.svg)}`,
    }),
  );
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    watcher.unobserve(target);
    queue = queue.then(() => draw(target));
  }
});

export function drawGraphsIn(report: ParentNode): void {
  for (const figure of report.querySelectorAll("figure.drawing:has(pre.dot)")) {
    figure.querySelector("p")!.textContent = "Drawing…";
    watcher.observe(figure);
  }
}
