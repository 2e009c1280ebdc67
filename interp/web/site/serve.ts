// `npm run serve [PORT]`. A browser keeps the student's work by address, so the port is the same each time.
import { messageOf } from "../workers/messages.ts";
import { serve } from "./server.ts";

const port = Number(process.argv[2] ?? 8377);
try {
  console.log(`The playground is at ${(await serve({}, { port })).address} until you press Ctrl-C.`);
} catch (failure) {
  console.error(`The playground cannot be served on port ${port}: ${messageOf(failure)}`);
  process.exitCode = 1;
}
