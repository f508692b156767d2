import { z } from "zod";
import type { ChatSetup, Platform, SetupGuide } from "../port.ts";

/** The same app as examples/slack-manifest.yaml. */
const MANIFEST = {
  display_information: { name: "Watchbill", description: "Tracks the agents' handoffs and pages their owners." },
  features: {
    bot_user: { display_name: "watchbill", always_online: false },
    app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: false },
    slash_commands: [
      {
        command: "/watchbill",
        description: "Give Watchbill a command",
        usage_hint: "ack I1 | resolve I1 ruling | board | help",
        should_escape: true,
      },
    ],
  },
  oauth_config: {
    scopes: {
      bot: [
        ...["channels:history", "channels:read", "chat:write", "commands", "files:read", "groups:history"],
        ...["groups:read", "im:history", "im:write", "pins:write", "reactions:write", "users:read"],
      ],
    },
  },
  settings: {
    socket_mode_enabled: true,
    interactivity: { is_enabled: true },
    event_subscriptions: {
      bot_events: ["app_uninstalled", "message.channels", "message.groups", "message.im", "tokens_revoked"],
    },
    org_deploy_enabled: false,
    token_rotation_enabled: false,
  },
};

const guide: SetupGuide = {
  steps: [
    "At https://api.slack.com/apps choose Create New App, From a manifest, and paste the JSON below.",
    "Under Install App, install it. That gives the bot token (xoxb-…).",
    "Under Basic Information, App-Level Tokens, make a token (xapp-…) with the scope connections:write.",
  ],
  paste: JSON.stringify(MANIFEST),
  secrets: [
    { key: "botToken", variable: "SLACK_BOT_TOKEN", label: "bot token (xoxb-…)" },
    { key: "appToken", variable: "SLACK_APP_TOKEN", label: "app-level token (xapp-…)" },
  ],
  place: { keys: ["channel"], hint: "a channel id such as C0123ABCD, at the foot of the channel's details" },
  accountHint: "on the profile, Copy member ID",
};

function word(expected: string): z.ZodString {
  return z.string({ error: expected }).trim().regex(/^\S+$/, expected);
}

const settings = z.strictObject({
  botToken: word("expected the bot token (xoxb-…) from the app's OAuth & Permissions page"),
  appToken: word("expected an app-level token (xapp-…) from the app's Basic Information page"),
  apiRoot: z.url({ protocol: /^https?$/, error: "expected a URL such as https://slack.com/api" }).optional(),
});

const address = z.strictObject({
  channel: word("expected a channel id such as C0123ABCD, shown at the foot of the channel's details").regex(
    /^[^#]/,
    "expected a channel id such as C0123ABCD, not its name: the id is at the foot of the channel's details",
  ),
});

export type SlackSettings = z.output<typeof settings>;
export type SlackAddress = z.output<typeof address>;
export type SlackSetup = ChatSetup<SlackSettings, SlackAddress>;

export const slack: Platform<SlackSettings, SlackAddress> = {
  name: "slack",
  title: "Slack",
  settings,
  address,
  account: word("expected a member id such as U0123ABCD (profile, Copy member ID) or a bot id such as B0123ABCD").regex(
    /^[^@]/,
    "expected a member id such as U0123ABCD, not a name: open the profile and choose Copy member ID",
  ),
  secrets: ({ botToken, appToken }) => [botToken, appToken],
  guide,
  load: () => import("./adapter.ts"),
};
