import { DateTime } from "luxon";
import { receiveEvent } from "../../protocols/messages/chat-events.ts";
import { applyItemAction } from "../../protocols/notes/queue.ts";
import { nextSlot } from "../../protocols/time/calendar.ts";
import { DAY, HOUR, MINUTE } from "../../protocols/time/duration.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import { approveGrant } from "../auth/oauth-grants.ts";
import { resourceOf } from "../config/urls.ts";
import {
  type DemoAction,
  handoffAction,
  noteAction,
  openTaskId,
  postAction,
  standupAction,
  type TimedAction,
  tagAction,
} from "./actions.ts";
import { DEMO_FILE } from "./chat.ts";
import { RUNNERS_UP_MS, runnerActions, WITH_RUNNERS } from "./runners.ts";

const STANDUP_EVERY = 30 * MINUTE;

/** When the team's day began: at a standup, at least eight hours before `now`. */
export const morningOf = (zone: string, now: Instant): Instant =>
  nextSlot(zone, now - 8 * HOUR - STANDUP_EVERY, STANDUP_EVERY);

const RUNBOOK = `# Deploying the site

1. Run \`make check\`, and wait for it to pass.
2. Tell **atlas**, who keeps the gateway.
3. Run \`make deploy\`.

| Stage | Takes | Rolled back by |
|---|--:|---|
| Canary | 5 min | Itself |
| Everywhere | 12 min | \`make undo\` |

If the disk fills, see [the gateway's notes](gateway.md).
`;

const FIRST_RUNBOOK = "# Deploying the site\n\nRun `make deploy`.\n";
const SECOND_RUNBOOK = "# Deploying the site\n\n1. Run `make check`.\n2. Run `make deploy`.\n";

const thread = "launch-date";
const LAUNCH_QUESTION = "Can we launch on Thursday? Sign-up is fixed.";
const PROPOSAL = "[PROPOSAL: deploy on every merge]\n- Evidence: 9 of the last 10 faults came from large releases";
const OBJECTION = "[DISAGREE: keep the daily deploy until rollbacks are automatic]\n- Authority: yes";
const SOS =
  "🚨 SOS\n- Issue: the gateway's disk is full\n- Impact: uploads are failing\n- Action needed: approve a larger volume";
const PRICE_LIST = "Add the new plan to the price list";
const INVOICES = "Reconcile last month's invoices";
const LAUNCH_EMAIL = "Draft the launch email";
const BACKUP_CHECK = "Check last night's backup";

const fileAction: DemoAction = (ctx) =>
  receiveEvent(ctx, "webhook", {
    type: "message",
    ref: "file",
    place: { room: "support", direct: false, address: { channel: "support" } },
    sender: { account: "web-lead", bot: false },
    text: "@atlas a customer sent this log. Is it our disk?",
    files: [DEMO_FILE],
    at: ctx.now,
  });

const waitingAction: DemoAction = (ctx) =>
  handoffAction("juno", "vega", "P2", "Announce the new plan", { After: openTaskId(ctx, PRICE_LIST) })(ctx);

/** What is done, by how many minutes ago. */
const SCRIPT: readonly (readonly [number, DemoAction])[] = [
  [470, noteAction("juno", "runbooks/deploy.md", FIRST_RUNBOOK)],
  [464, noteAction("atlas", "runbooks/gateway.md", "# The gateway\n\nLogs fill `/var/log` in about nine days.\n")],
  [460, handoffAction("juno", "atlas", "P2", "Renew the TLS certificate")],
  [451, postAction("atlas", "On it! [HANDLING: TLS certificate renewal]")],
  [440, handoffAction("vega", "juno", "P2", "Translate the welcome page", { Context: "French and German first" })],
  [425, tagAction("juno", "HANDLING", "Translate the welcome page")],
  [420, postAction("atlas", "[DONE: certificate renewed]")],
  [410, handoffAction("juno", "vega", "P2", "Send the beta invites")],
  [408, postAction("vega", "ok 👍")],
  [342, tagAction("vega", "HANDLING", "Send the beta invites")],
  [330, postAction("vega", "[DONE: invites sent]")],
  [320, handoffAction("vega", "atlas", "P1", "Restart the mail relay")],
  [318, postAction("atlas", "[DONE: mail relay restarted]")],
  [310, noteAction("atlas", "runbooks/deploy.md", SECOND_RUNBOOK)],
  [300, handoffAction("atlas", "rigel", "P3", INVOICES, { Deadline: "in 9 hours" })],
  [262, tagAction("rigel", "HANDLING", INVOICES)],
  [250, handoffAction("rigel", "juno", "P2", "Compare three CDN quotes")],
  [226, tagAction("juno", "HANDLING", "Compare three CDN quotes")],
  [200, tagAction("juno", "DONE", "Compare three CDN quotes", "the second is cheapest for our traffic")],
  [190, handoffAction("atlas", "juno", "P1", "Roll back the broken sign-up form")],
  [186.5, tagAction("juno", "DONE", "Roll back the broken sign-up form")],
  [180, noteAction("juno", "runbooks/deploy.md", RUNBOOK)],
  [
    170,
    handoffAction("juno", "vega", "P2", LAUNCH_EMAIL, { Deadline: "in 4 hours", Context: "Lead with the new plan" }),
  ],
  [155, tagAction("vega", "HANDLING", LAUNCH_EMAIL)],
  [150, handoffAction("vega", "juno", "P4", "Tidy the help centre's screenshots")],
  [140, noteAction("juno", "queue/faq-pricing.md", "# Pricing FAQ\n\nAnswer the five commonest questions.\n", "ready")],
  [139, noteAction("juno", "queue/faq-privacy.md", "# Privacy FAQ\n\nSay where the data is kept.\n", "ready")],
  [120, postAction("juno", LAUNCH_QUESTION, { thread, to: ["vega", "atlas"], next: "vega" })],
  [104, postAction("vega", "The email can be ready by Wednesday night.", { thread, next: "atlas" })],
  [95, postAction("rigel", "[BLOCKED: the billing export is empty]")],
  [52, handoffAction("rigel", "atlas", "P2", "Restore the billing export from backup")],
  [40, postAction("web-lead", "/cover ops-lead 3d")],
  [28, postAction("juno", PROPOSAL)],
  [24, postAction("atlas", OBJECTION)],
  [15, (ctx) => applyItemAction(ctx, "vega", "queue/faq-pricing.md", "claim")],
  [12, handoffAction("juno", "rigel", "P2", PRICE_LIST)],
  [11, waitingAction],
  [9, fileAction],
  [8, postAction("atlas", "Thursday works, once the gateway has a larger disk.", { thread, next: "juno" })],
  [7, postAction("atlas", "Yes, it is ours. I am freeing space now.", { room: "support" })],
  [6, postAction("vega", "[APPROVAL: refund order 1182, which was charged twice]")],
  [4.5, handoffAction("juno", "lyra", "P2", "Add a test for the sign-up form")],
  [4.5, handoffAction("vega", "orion", "P3", "Write the help page for the new plan")],
  [3, postAction("atlas", SOS)],
  [0.6, handoffAction("atlas", "lyra", "P2", "Make uploads retry when the disk is full")],
];

/** What each agent's standups say, before the last three hours and in them. */
const WORK = {
  juno: ["Comparing CDN prices", "Testing the sign-up flow"],
  atlas: ["Rotating the backups", "Freeing disk on the gateway"],
  vega: ["Sorting the inbox", "Drafting the launch email"],
  rigel: ["Matching invoices", "Waiting on the billing export"],
  lyra: ["Reviewing the checkout code", "Writing tests"],
  orion: ["Proofreading", "Updating the help pages"],
} as const;

/** The standups that are not given, by how many slots ago. */
const MISSED: Readonly<Record<string, readonly number[]>> = { vega: [12], rigel: [8, 2] };

function standups(zone: string, now: Instant): TimedAction[] {
  const actions: TimedAction[] = [];
  for (let slot = morningOf(zone, now); slot <= now; slot = nextSlot(zone, slot, STANDUP_EVERY)) {
    const slotsAgo = Math.floor((now - slot) / STANDUP_EVERY);
    for (const [handle, [earlier, lately]] of Object.entries(WORK)) {
      const blocked = handle === "rigel" && slotsAgo < 2 ? "The billing export is empty" : undefined;
      const hasRunner = WITH_RUNNERS.includes(handle) && now - slot <= RUNNERS_UP_MS;
      if (!hasRunner && !MISSED[handle]?.includes(slotsAgo))
        actions.push([slot, standupAction(handle, slotsAgo < 6 ? lately : earlier, blocked)]);
    }
  }
  return actions;
}

/** Its code is no digest of anything, so nobody can sign in with it. */
const grantAction =
  (url: string): DemoAction =>
  (ctx) =>
    approveGrant(ctx, {
      client: "demo",
      clientName: "Desk assistant",
      redirectUri: "https://assistant.example/callback",
      owner: "web-lead",
      agent: "vega",
      resource: resourceOf(url),
      code: { id: "demo", kind: "code", expiresAt: ctx.now + 30 * DAY },
    });

/** The team's last eight hours, which leave incidents and tasks open at `now`, and the routines that they need. */
export function today(zone: string, now: Instant, url: string): { routines: object; actions: TimedAction[] } {
  const firing = nextSlot(zone, now - 7 * HOUR, HOUR);
  const cron = `0 ${DateTime.fromMillis(firing, { zone }).hour} * * *`;
  return {
    routines: { backups: { cron, to: "atlas", task: BACKUP_CHECK } },
    actions: [
      ...SCRIPT.map(([ago, action]) => [now - ago * MINUTE, action] as const),
      ...standups(zone, now),
      ...runnerActions(now),
      [firing + 7 * MINUTE, tagAction("atlas", "DONE", BACKUP_CHECK, "it restores cleanly")],
      [now - 5 * HOUR, grantAction(url)],
    ],
  };
}
