import { z } from "zod";
import { DAY } from "../../../protocols/time/duration.ts";
import { type HttpCall, sendHttp } from "../../http/post.ts";
import type { CallResult } from "../../results.ts";

/** OpenClaw says that a run failed, and keeps the cause in its log. */
const RUN_FAILED = "OpenClaw's run failed. Check its model's key and quota, and see `openclaw logs` for the cause.";

const answerSchema = z.object({ completion: z.object({ status: z.string() }) });

function statusIn(answer = ""): string | undefined {
  try {
    return answerSchema.parse(JSON.parse(answer)).completion.status;
  } catch {
    return undefined;
  }
}

/** Gives a function that calls the agent hook, and waits for the end of its run. A run that fails is a failed wake. */
export function createRunner(stopSignal: () => AbortSignal): (call: HttpCall) => Promise<CallResult> {
  let failedRuns = 0;
  return async (call) => {
    // For a key that it has seen, OpenClaw gives the earlier result and starts no run.
    const headers = { ...call.headers, "idempotency-key": `${call.headers?.["idempotency-key"]}-${failedRuns}` };
    const result = await sendHttp({ ...call, headers, readAnswer: true, timeoutMs: DAY, signal: stopSignal() });
    if (!result.ok) return result;
    const status = statusIn(result.answer);
    if (status === "ok") return { ok: true };
    if (status === undefined)
      return {
        ok: false,
        kind: "permanent",
        reason: "OpenClaw did not say how its run ended. Update it, or remove `waitForRun`.",
      };
    failedRuns++;
    return { ok: false, kind: "retry", reason: RUN_FAILED, turnFailed: true };
  };
}
