import { z } from "zod";
import type { Platform } from "../port.ts";
import { guide } from "./guide.ts";
import type { SlackAddress, SlackSettings } from "./setup.ts";

function word(expected: string): z.ZodString {
  return z.string({ error: expected }).trim().regex(/^\S+$/, expected);
}

export const slack: Platform<SlackSettings, SlackAddress> = {
  name: "slack",
  title: "Slack",
  settings: z.strictObject({
    botToken: word("expected the bot token (xoxb-…) from the app's OAuth & Permissions page"),
    appToken: word("expected an app-level token (xapp-…) from the app's Basic Information page"),
    apiRoot: z.url({ protocol: /^https?$/, error: "expected a URL such as https://slack.com/api" }).optional(),
  }),
  address: z.strictObject({
    channel: word("expected a channel id such as C0123ABCD, shown at the foot of the channel's details").regex(
      /^[^#]/,
      "expected a channel id such as C0123ABCD, not its name: the id is at the foot of the channel's details",
    ),
  }),
  account: word("expected a member id such as U0123ABCD (profile, Copy member ID) or a bot id such as B0123ABCD").regex(
    /^[^@]/,
    "expected a member id such as U0123ABCD, not a name: open the profile and choose Copy member ID",
  ),
  secrets: (settings) => [settings.botToken, settings.appToken],
  guide,
  load: async () => {
    const [{ connect }, { check, inviteSteps }] = await Promise.all([import("./adapter.ts"), import("./checks.ts")]);
    return { connect, check, inviteSteps };
  },
};
