import { heldLine, joinList, pluralize, sourceLink, taskLabel, timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { blocksTurn } from "../context/runner-state.ts";
import { type Button, bold, code, joinText, type Text, toPlainText } from "../core/text.ts";
import type { Incident } from "../records/incident.ts";
import { taskGroup } from "../records/task.ts";
import { formatDuration } from "../time/duration.ts";
import { rulingWarning } from "../visibility/ruling-warning.ts";
import { alikeLines } from "./alike.ts";
import { gatewayWords } from "./gateway-words.ts";

/** What a page's lines may take. With its first and last lines it then fits a push notification whole. */
const PAGE_BYTES = 2600;
/** Up to this many incidents each get a whole line, however alike they are. */
const FEW = 12;
/** Up to this many incidents each get their details and a button. */
const MOST_BUTTONS = 3;
/** Up to this many requests for approval each get a page of their own. */
const MOST_APPROVAL_PAGES = 5;
const MOST_TASKS = 10;
const MOST_HELD = 3;
const NUMBERS = /(?<![\p{L}\d])\d+/gu;

const encoder = new TextEncoder();

/** An incident that an owner is due to be paged about. */
export interface PageItem {
  readonly incident: Incident;
  /** Why this is not the first page, if it is not. */
  readonly remark: string | undefined;
  /** Whether an earlier page has shown this owner the incident as it now stands. */
  readonly repeat: boolean;
}

export interface PageContent {
  /** The incidents that the text names, in its order. */
  readonly incidents: readonly Incident[];
  readonly text: Text;
  /** The text for a pager, which takes no reply. Absent where `text` asks for none. */
  readonly pagerText?: Text;
}

/** `remark` leads, since a phone's preview shows only the start, and a second page must not read like the first. */
export function headlineOf({ id, urgent, summary }: Incident, remark?: string): Text {
  return [bold(`${urgent ? "Urgent " : ""}${id}${remark ? `, ${remark}` : ""}`), ` · ${summary}`];
}

/** For work that is late: that its agent has posted only errors, which is the likely cause. */
function errorLines(ctx: RuleContext, { kind, tasks }: Incident): string[] {
  if (kind !== "breach" && kind !== "stalled" && kind !== "overdue") return [];
  const [agent] = tasks.flatMap((id) => ctx.records.tasks.getOpen(id)?.assignee ?? []);
  const since = agent && ctx.presenceOf(agent).troubleAt;
  return since ? [`${agent} has posted only errors since ${timeOf(ctx, since)}`, ...gatewayWords(ctx, agent)] : [];
}

/** The lines under an incident's headline, with what is true now: held statements, errors, and incidents like it. */
export function detailsOf(ctx: RuleContext, incident: Incident): readonly string[] {
  const held = incident.tasks.flatMap((task) => heldLine(ctx, task) ?? []).slice(0, MOST_HELD);
  const current = [...held, ...errorLines(ctx, incident), ...alikeLines(ctx, incident)];
  if (incident.kind === "stalled") return [...otherTasks(ctx, incident, "stalled"), ...incident.details, ...current];
  return [...(incident.kind === "breach" ? otherTasks(ctx, incident, "unanswered") : incident.details), ...current];
}

/** A line that names the other tasks of a breach or a stall: P1s first, then the newest. */
function otherTasks({ records }: RuleContext, incident: Incident, state: string): string[] {
  const others = records.tasks
    .list(taskGroup.incident(incident.id))
    .filter((task) => !incident.summary.includes(taskLabel(task)))
    .reverse()
    .sort((a, b) => a.priority.localeCompare(b.priority));
  const shown = others.slice(0, MOST_TASKS).map((task) => `${taskLabel(task, 60)} (${task.priority})`);
  const rest = others.length > shown.length ? [pluralize(others.length - shown.length, "other task")] : [];
  return others.length > 0 ? [`Also ${state}: ${joinList([...shown, ...rest])}`] : [];
}

/** Equal for texts that differ only in their numbers, as the SOS of an agent that is stuck in a loop do. */
export const withoutNumbers = (text: string): string => text.replace(NUMBERS, "#");

function patternOf({ kind, id, summary, details, parties }: Incident): string {
  return kind === "sos" ? `${parties.join()} ${withoutNumbers([summary, ...details].join("\n"))}` : id;
}

/** Urgent before normal, new before repeated, and each sender in turn, so that no flood pushes another alarm off the page. */
function sortByNeed(items: readonly PageItem[]): PageItem[] {
  const counts = new Map<string, number>();
  const countOf = (key: string): number => {
    const count = counts.get(key) ?? 0;
    counts.set(key, count + 1);
    return count;
  };
  const ranked = items.map((item) => {
    const { incident, repeat } = item;
    const alike = countOf(`pattern ${repeat} ${patternOf(incident)}`) > 0;
    const group = (incident.urgent ? 0 : 4) + (repeat ? 2 : 0) + (alike ? 1 : 0);
    return { item, group, turn: countOf(`sender ${group} ${incident.kind} ${incident.parties[0]}`) };
  });
  return ranked.sort((a, b) => a.group - b.group || a.turn - b.turn).map(({ item }) => item);
}

function howToAnswer(ctx: RuleContext, incident: Incident): { inChat: string; onPager: string } {
  const { id, approval, parties, kind } = incident;
  if (approval) {
    const when = approval.paged
      ? `at ${timeOf(ctx, approval.expiresAt)}`
      : `in ${formatDuration(ctx.team.rules.approvalExpires)}`;
    const expiry = `It expires ${when}, which is a no`;
    const more = blocksTurn(ctx, incident) ? `Words after a no go to ${approval.agent}` : undefined;
    return {
      inChat: `Reply yes or no${more ? `. ${more}` : ", or ask a question"}. ${expiry}`,
      onPager: `Answer on the dashboard, or in chat with /approve ${id} or /deny ${id}. ${expiry}`,
    };
  }
  const agents = parties.filter((party) => ctx.team.agents.has(party));
  const goes = agents.length > 0 ? `, and goes to ${joinList(agents)}` : "";
  return {
    inChat: `${kind === "escalation" ? "Reply with your ruling. It" : "A reply"} resolves this${goes}`,
    onPager: `Resolve it on the dashboard, or in chat with /resolve ${id} and your ruling`,
  };
}

function singlePage(ctx: RuleContext, { incident, remark }: PageItem): PageContent {
  const { inChat, onPager } = howToAnswer(ctx, incident);
  const details = [...detailsOf(ctx, incident), rulingWarning(ctx, incident) ?? []].flat().map((line) => [line]);
  const endingIn = (howTo: string): Text =>
    joinText([headlineOf(incident, remark), ...details, [howTo, ...sourceLink(incident.link)]], "\n");
  return { incidents: [incident], text: endingIn(inChat), pagerText: endingIn(onPager) };
}

function mergedPage(ctx: RuleContext, items: readonly PageItem[]): PageContent {
  const incidents: Incident[] = [];
  const entries = new Map<string, { readonly text: Text; readonly alike: string[] }>();
  let bytes = 0;
  for (const { incident, remark } of sortByNeed(items)) {
    const key = items.length > FEW ? patternOf(incident) : incident.id;
    const first = entries.get(key);
    // What has joined an incident is in its details, so those are never left out.
    const isHeld = incident.tasks.some((task) => heldLine(ctx, task));
    const details =
      items.length <= MOST_BUTTONS || incident.revision || incident.approval || isHeld ? detailsOf(ctx, incident) : [];
    const text = first
      ? [`${incident.id} (${incident.summary.match(NUMBERS)?.join(" ") ?? "same"})`]
      : [...headlineOf(incident, remark), ...details.map((line) => `\n  ${line}`)];
    bytes += encoder.encode(toPlainText(text)).length + (first?.alike.length === 0 ? 45 : 2);
    if (bytes > PAGE_BYTES && incidents.length > 0) break;
    incidents.push(incident);
    if (first) first.alike.push(toPlainText(text));
    else entries.set(key, { text, alike: [] });
  }
  const urgent = incidents.filter((incident) => incident.urgent).length;
  const waiting = items.length - incidents.length;
  const toRule = incidents.find(({ approval }) => !approval);
  const toApprove = incidents.find(({ approval }) => approval);
  const need = incidents.length === 1 ? "needs" : "need";
  const lines = [
    [bold(`${pluralize(incidents.length, "incident")} ${need} you${urgent > 0 ? `, ${urgent} urgent` : ""}`)],
    ...[...entries.values()].map(({ text, alike }) =>
      alike.length > 0 ? [...text, `\n  The same words with other numbers: ${alike.join(", ")}`] : text,
    ),
    ...(waiting > 0 ? [[`${waiting} more will be in the next page.`]] : []),
    ...(toRule ? [["Rule on one with ", code(`/resolve ${toRule.id} your ruling`)]] : []),
    ...(toApprove
      ? [["Answer each request with ", code(`/approve ${toApprove.id}`), " or ", code(`/deny ${toApprove.id}`)]]
      : []),
  ];
  return { incidents, text: joinText(lines, "\n") };
}

/** One page, with as many of the items as fit. Requests for approval follow all else, in pages with room for their buttons. */
export function composePage(ctx: RuleContext, due: readonly PageItem[]): PageContent {
  const others = due.filter(({ incident }) => !incident.approval);
  const items = others.length > 0 ? others : due.slice(0, due.length > MOST_APPROVAL_PAGES ? MOST_BUTTONS : 1);
  return items.length === 1 && items[0] ? singlePage(ctx, items[0]) : mergedPage(ctx, items);
}

/** A button with no page id stands for the incident as it was opened. */
export function buttonsOf(page: string, incidents: readonly Incident[]): Button[] {
  const target = ({ id, revision }: Incident): string => (revision ? `${id} ${page}` : id);
  const [only] = incidents;
  if (only?.approval && incidents.length === 1) {
    return [
      { label: "Approve", command: `/approve ${only.id}` },
      { label: "Deny", command: `/deny ${only.id}` },
    ];
  }
  if (only?.approval) {
    return [
      ...incidents.map(({ id }) => ({ label: `Approve ${id}`, command: `/approve ${id}` })),
      ...incidents.map(({ id }) => ({ label: `Deny ${id}`, command: `/deny ${id}` })),
    ];
  }
  if (only && incidents.length === 1) {
    return [
      { label: "Acknowledge", command: `/ack ${target(only)}` },
      { label: "Snooze", command: `/snooze ${target(only)}` },
      { label: "Resolve", command: `/resolve ${target(only)}` },
    ];
  }
  return incidents.length <= MOST_BUTTONS
    ? incidents.map((incident) => ({ label: `Acknowledge ${incident.id}`, command: `/ack ${target(incident)}` }))
    : [{ label: `Acknowledge all ${incidents.length}`, command: `/ack ${page}` }];
}
