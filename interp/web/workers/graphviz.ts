// The worker that lays out graphs: DOT in, SVG out.
import { instance } from "@viz-js/viz";
import { type FromGraphviz, messageOf } from "./messages.ts";

// Graphviz cannot measure the browser's fonts, but all fixed-width ones are about as wide as Courier.
const font = { fontname: "Courier", fontsize: 11 };
const OPTIONS = { format: "svg", graphAttributes: font, nodeAttributes: font, edgeAttributes: font };

const graphviz = instance();
const post = (message: FromGraphviz) => postMessage(message);

onmessage = async ({ data }: MessageEvent<string>) => {
  try {
    post({ svg: (await graphviz).renderString(data, OPTIONS) });
  } catch (failure) {
    post({ failure: messageOf(failure) });
  }
};
