import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { type PostRequest, postMessage } from "../../protocols/messages/api-post.ts";
import { listUnread, markRead } from "../../protocols/messages/read-receipts.ts";
import { writeNote } from "../../protocols/notes/notes.ts";
import { applyItemAction } from "../../protocols/notes/queue.ts";
import { recordHeartbeat } from "../../protocols/standups/standup.ts";
import { nextSlot } from "../../protocols/time/calendar.ts";
import { MINUTE } from "../../protocols/time/duration.ts";
import type { Instant } from "../../protocols/time/instant.ts";

/** Something that a member does. It may give a refusal. */
export type DemoAction = (ctx: RuleContext) => unknown;

export const DEMO_AGENTS = {
  juno: {
    owner: "web-lead",
    domains: ["browser", "research"],
    work: ["Comparing CDN prices", "Testing the sign-up flow"],
  },
  atlas: {
    owner: "ops-lead",
    domains: ["server", "backup"],
    work: ["Rotating the backups", "Freeing disk on the gateway"],
  },
  vega: { owner: "web-lead", domains: ["calendar", "email"], work: ["Sorting the inbox", "Drafting the launch email"] },
  rigel: {
    owner: "ops-lead",
    domains: ["billing", "reports"],
    work: ["Matching invoices", "Waiting on the billing export"],
  },
};

const postAction =
  (from: string, text: string, more: Omit<PostRequest, "text"> = {}): DemoAction =>
  (ctx) =>
    postMessage(ctx, from, { text, ...more });

const handoffAction = (from: string, to: string, priority: string, task: string, deadline = ""): DemoAction =>
  postAction(
    from,
    `@${to} HANDOFF:\n- Task: ${task}\n- Priority: ${priority}${deadline && `\n- Deadline: ${deadline}`}`,
  );

const noteAction =
  (by: string, path: string, text: string, state?: "draft" | "ready"): DemoAction =>
  (ctx) =>
    writeNote(ctx, by, { path, text, state });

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

const thread = "launch-date";
const LAUNCH_QUESTION = "Can we launch on Thursday? Sign-up is fixed.";
const ESCALATION = "[ESCALATE: who owns the deploy script]\n- Parties: juno, atlas\n- Request: name one owner";
const SOS =
  "🚨 SOS\n- Issue: the gateway's disk is full\n- Impact: uploads are failing\n- Action needed: approve a larger volume";

/** What is done, by how many minutes ago. */
const SCRIPT: readonly (readonly [number, DemoAction])[] = [
  [465, noteAction("juno", "runbooks/deploy.md", RUNBOOK)],
  [464, noteAction("atlas", "runbooks/gateway.md", "# The gateway\n\nLogs fill `/var/log` in about nine days.\n")],
  [460, handoffAction("juno", "atlas", "P2", "Renew the TLS certificate")],
  [451, postAction("atlas", "On it! [HANDLING: TLS certificate renewal]")],
  [420, postAction("atlas", "[DONE: certificate renewed]")],
  [410, handoffAction("juno", "vega", "P2", "Send the beta invites")],
  [408, postAction("vega", "ok 👍")],
  [342, postAction("vega", "[HANDLING: T2]")],
  [330, postAction("vega", "[DONE: invites sent]")],
  [320, handoffAction("vega", "atlas", "P1", "Restart the mail relay")],
  [318, postAction("atlas", "[DONE: mail relay restarted]")],
  [300, handoffAction("atlas", "rigel", "P3", "Reconcile last month's invoices", "in 9 hours")],
  [262, postAction("rigel", "[HANDLING: T4]")],
  [250, handoffAction("rigel", "juno", "P2", "Compare three CDN quotes")],
  [226, postAction("juno", "[HANDLING: T5]")],
  [200, postAction("juno", "[DONE: T5]")],
  [190, handoffAction("atlas", "juno", "P1", "Roll back the broken sign-up form")],
  [186.5, postAction("juno", "[DONE: T6]")],
  [170, handoffAction("juno", "vega", "P2", "Draft the launch email", "in 4 hours")],
  [155, postAction("vega", "[HANDLING: T7]")],
  [150, handoffAction("vega", "juno", "P4", "Tidy the help centre's screenshots")],
  [140, noteAction("juno", "queue/faq-pricing.md", "# Pricing FAQ\n\nAnswer the five commonest questions.\n", "ready")],
  [139, noteAction("juno", "queue/faq-privacy.md", "# Privacy FAQ\n\nSay where the data is kept.\n", "ready")],
  [120, postAction("juno", LAUNCH_QUESTION, { thread, to: ["vega", "atlas"], next: "vega" })],
  [104, postAction("vega", "The email can be ready by Wednesday night.", { thread, next: "atlas" })],
  [95, postAction("rigel", "[BLOCKED: the billing export is empty]")],
  [70, postAction("juno", "[HANDLING: Rewrite the deploy script]")],
  [52, handoffAction("rigel", "atlas", "P2", "Restore the billing export from backup")],
  [24, postAction("atlas", ESCALATION)],
  [15, (ctx) => applyItemAction(ctx, "vega", "queue/faq-pricing.md", "claim")],
  [12, handoffAction("juno", "rigel", "P2", "Add the new plan to the price list")],
  [8, postAction("atlas", "Thursday works, once the gateway has a larger disk.", { thread, next: "juno" })],
  [3, postAction("atlas", SOS)],
];

/** The standups that are not given, by how many slots ago. */
const MISSED: Readonly<Record<string, readonly number[]>> = { vega: [12], rigel: [8, 2] };

function standupAction(handle: string, work: readonly string[], slotsAgo: number): DemoAction {
  const blocked = handle === "rigel" && slotsAgo < 2 ? "The billing export is empty" : undefined;
  return (ctx) => {
    recordHeartbeat(ctx, handle, { current: work[slotsAgo < 6 ? 1 : 0] ?? "", check: "pass", blocked });
    const unread = listUnread(ctx, handle, { limit: 100 }).messages.map(({ id }) => id);
    return markRead(ctx, handle, unread);
  };
}

export const HISTORY_MS = 8 * 60 * MINUTE;

/** A team's last eight hours, in order, which leave an SOS, an escalation and some tasks open at `now`. */
export function demoHistory(zone: string, now: Instant): (readonly [at: Instant, action: DemoAction])[] {
  const actions = SCRIPT.map(([ago, action]) => [now - ago * MINUTE, action] as const);
  const every = 30 * MINUTE;
  for (let slot = nextSlot(zone, now - HISTORY_MS, every); slot <= now; slot = nextSlot(zone, slot, every)) {
    const slotsAgo = Math.floor((now - slot) / every);
    for (const [handle, { work }] of Object.entries(DEMO_AGENTS))
      if (!MISSED[handle]?.includes(slotsAgo)) actions.push([slot, standupAction(handle, work, slotsAgo)]);
  }
  return actions.sort(([a], [b]) => a - b);
}
