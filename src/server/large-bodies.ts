import { finished } from "node:stream/promises";
import type { preParsingHookHandler } from "fastify";
import { MAX_MESSAGE_BYTES } from "../../protocols/core/rule-defaults.ts";
import { type Clock, waitAtMost } from "../system/clock.ts";
import { yieldIfDue } from "../system/slices.ts";

/** A slow sender holds up the next body for only this long. */
const LONGEST_TURN_MS = 20;

/**
 * Lets large bodies be read one at a time. Node accepts one connection in each turn of the event loop, so if every turn
 * read a megabyte, a new connection with an SOS would wait for all the uploads before it.
 */
export function createLargeBodyHook(clock: Clock): preParsingHookHandler {
  let lastInLine = Promise.resolve();
  return ({ headers }, _reply, body, next) => {
    if (Number(headers["content-length"] ?? 0) <= MAX_MESSAGE_BYTES) return next();
    const myTurn = lastInLine.then(yieldIfDue);
    void myTurn.then(() => next());
    lastInLine = myTurn.then(() => waitAtMost(clock, LONGEST_TURN_MS, finished(body)));
  };
}
