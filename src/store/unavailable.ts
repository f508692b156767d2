import { StoreError } from "../../adapters/store/port.ts";

/** The store cannot commit, or this node does not lead. The input may be tried again, under the same key if it has one. */
export class Unavailable extends Error {}

/** Only a `StoreError` is known to hold no secret, so only its words reach a caller. */
export function toUnavailable(error: unknown): Unavailable {
  if (error instanceof Unavailable) return error;
  const message = error instanceof StoreError ? error.message : "Watchbill hit an error of its own. Its log has it.";
  return new Unavailable(message, { cause: error });
}
