import type { MessageContext } from "../context/message-context.ts";
import { tryCooldown } from "../notifications/mirror.ts";
import { HOUR } from "../time/duration.ts";

const ECHO_EVERY = 24 * HOUR;

/** Says that the failing tests in a progress report were not taken as the agent's failed check. */
export function echoFailingTests(incoming: MessageContext): void {
  const { ctx, by } = incoming;
  if (ctx.presenceOf(by.handle).failing || !tryCooldown(ctx, `failing-tests ${by.handle}`, ECHO_EVERY)) return;
  incoming.echo([
    "Those failing tests were read as work in progress, so nobody was paged. A failed health check goes in a standup's Claw-bench field.",
  ]);
}
