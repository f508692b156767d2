import { OPERATIONS } from "./catalogue.ts";
import { type Perform, unavailableResult } from "./perform.ts";

const WITHDRAWN = "Your access ended while this call waited. Sign in again, or use your current token.";

/** Checks the caller's credential again before an operation that can wait gives its answer. */
export function withCallerRecheck(perform: Perform, isStillCaller: () => Promise<boolean>): Perform {
  return async (call, cancelled) => {
    const result = await perform(call, cancelled);
    if (!("wait" in OPERATIONS[call.operation].input.shape)) return result;
    try {
      return (await isStillCaller()) ? result : { problem: { status: 401, detail: WITHDRAWN } };
    } catch (error) {
      return unavailableResult(error);
    }
  };
}
