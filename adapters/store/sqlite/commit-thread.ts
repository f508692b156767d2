import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { StoreSetup, Write } from "../port.ts";
import { type Database, disconnect, toStoreError } from "./database.ts";
import { openForWriting } from "./file.ts";
import { writerOf } from "./records.ts";

// The worker thread of `Committer`. It answers each list of writes with undefined, or with why they failed.

const setup: StoreSetup = workerData;
const port = parentPort as MessagePort;
let database: Database | undefined;
let write: ReturnType<typeof writerOf> | undefined;

port.on("message", (writes: readonly Write[] | "close") => {
  if (writes === "close") {
    if (database) disconnect(database);
    return port.close();
  }
  try {
    database ??= openForWriting(setup);
    write ??= writerOf(database);
    write(writes);
    port.postMessage(undefined);
  } catch (error) {
    port.postMessage(toStoreError(error, setup.location).message);
  }
});
