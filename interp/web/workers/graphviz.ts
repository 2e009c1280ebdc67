// The worker that lays out graphs: DOT in, SVG out.
import { instance } from "@viz-js/viz";
import { type FromGraphviz, messageOf } from "./messages.ts";

const graphviz = instance();
const post = (message: FromGraphviz) => postMessage(message);

onmessage = async ({ data }: MessageEvent<string>) => {
  try {
    post({ svg: (await graphviz).renderString(data, { format: "svg" }) });
  } catch (failure) {
    post({ failure: messageOf(failure) });
  }
};
