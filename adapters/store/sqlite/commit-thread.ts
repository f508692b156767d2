import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { StoreSetup, Write } from "../port.ts";
import { type Database, disconnect, toStoreError } from "./database.ts";
import { openForWriting } from "./file.ts";
import { writerOf } from "./records.ts";

// The worker thread of `startCommitter`. It answers each list of writes with undefined, or with why they failed.

const setup: StoreSetup = workerData;
const port = parentPort as MessagePort;
let database: Database | undefined;
let write: ReturnType<typeof writerOf> | undefined;

function commit(writes: readonly Write[]): void {
  database ??= openForWriting(setup);
  write ??= writerOf(database);
  write(writes);
}

port.on("message", (writes: readonly Write[] | "close") => {
  try {
    if (writes !== "close") commit(writes);
    else if (database) disconnect(database);
    port.postMessage(undefined);
  } catch (error) {
    port.postMessage(toStoreError(error, setup.location).message);
  }
});
