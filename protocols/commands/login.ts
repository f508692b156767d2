import { signText } from "../context/formatting.ts";
import { refuse } from "../core/refusal.ts";
import type { CommandContext, CommandResult } from "./command.ts";

/** Asks for a sign-in link. Its secret is made only when the message is sent, so no record holds it. */
export function loginCommand({ ctx, by, cause, directOn }: CommandContext): CommandResult {
  if (directOn === undefined)
    return refuse("forbidden", "A sign-in link is for you alone. Ask in a direct message, or run `watchbill login`.");
  ctx.journal(by, "owner.link-issued", `${by} asked for a sign-in link on ${directOn}`, cause);
  ctx.send({
    kind: "notice",
    to: [by],
    about: [],
    text: signText(["This link signs you in to the dashboard, once, for the next few minutes:"]),
    route: { via: "sign-in", owner: by, platform: directOn },
  });
  return { text: ["The link is on its way."], changed: [] };
}
