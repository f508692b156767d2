import { Worker } from "bullmq";
import { now } from "../harness/timing.ts";

// Given a count, it answers with the time at which it had the last of that many more jobs.
let owed = 0;
let lastAt = 0;

function add(count: number): void {
  owed += count;
  if (owed === 0) process.send?.(lastAt);
}

const connection = { host: "127.0.0.1", port: Number(process.argv[2]) };
const take = async (): Promise<void> => {
  lastAt = now();
  add(-1);
};
await new Worker("handoffs", take, { connection, concurrency: Number(process.argv[3]) }).waitUntilReady();
process.on("message", add).on("disconnect", () => process.exit());
process.send?.("ready");
