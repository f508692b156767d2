import { setTimeout as sleep } from "node:timers/promises";
import type { CallApi, Output } from "../operations/catalogue.ts";
import { WatchbillError } from "../operations/problem.ts";

const WAIT_SECONDS = 30;
const RETRY_AFTER_MS = 500;
/** A server that gives no answer for this long is not restarting. */
const GIVE_UP_AFTER_MS = 60 * 60_000;

/** Whether the same call may succeed a little later. */
export const isTemporary = (error: unknown): boolean =>
  error instanceof WatchbillError && (error.status === 0 || error.status === 429 || error.status >= 500);

/** Waits until a request for approval is settled. The request is stored, so the wait outlasts a restart of the server. */
export async function waitForVerdict(call: CallApi, id: string, signal?: AbortSignal): Promise<Output<"approval">> {
  let answeredAt = performance.now();
  for (;;) {
    try {
      const approval = await call("approval", { id, wait: WAIT_SECONDS }, signal);
      if (approval.verdict !== "pending") return approval;
      answeredAt = performance.now();
    } catch (error) {
      if (!isTemporary(error) || performance.now() - answeredAt > GIVE_UP_AFTER_MS) throw error;
    }
    await sleep(RETRY_AFTER_MS, undefined, { signal });
  }
}
