// The examples and exercises that come with the site, as site/library.ts writes them.
import type { Document } from "./document.ts";

export interface Example extends Document {
  path: string; // In the project.
  group: string;
  summary: string;
}
