import { type MessagePort, parentPort } from "node:worker_threads";
import { truncateOversize } from "../../protocols/messages/oversize.ts";
import { toStorableText } from "../../protocols/notes/notes.ts";

// The worker thread of `runOnThread`. It answers each call with its result, in order.

const JOBS = { toStorableText, truncateOversize };
export type Jobs = typeof JOBS;

const port = parentPort as MessagePort;
port.on("message", ([name, args]: [keyof Jobs, unknown[]]) =>
  port.postMessage(Reflect.apply(JOBS[name], undefined, args)),
);
