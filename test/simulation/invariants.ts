import { isRefusal } from "../../protocols/core/refusal.ts";
import { REFEREE_MARK, toPlainText } from "../../protocols/core/text.ts";
import { OPEN } from "../../protocols/ledger/table.ts";
import { subjectOf } from "../../protocols/records/journal.ts";
import { responseLimit } from "../../protocols/tasks/lifecycle.ts";
import { approvalFaults } from "./approvals.ts";
import { fileFaults } from "./file-checks.ts";
import { type Entry, PageChecks } from "./page-checks.ts";
import { scheduleFaults } from "./schedules.ts";
import { TaskChecks } from "./task-checks.ts";
import { MIRROR } from "./team.ts";
import type { IntendedMessage } from "./traffic.ts";
import { waitingFaults } from "./waiting.ts";
import type { World } from "./world.ts";

const WATCHED = new Set(["journal", "message", "post", "once", "task", "incident"]);
/** The only reasons for which a task may pass from one assignee to another. */
const PASSING = /^task\.(assigned|handed-on|race-settled|released|declined|reopened|amended)$/;
/** The only reasons for which a task's clocks may start again. */
const RESTARTING = /^task\.(assigned|handed-on|released|declined|reopened|amended|reprioritised|wait-ended|delivered)$/;

const names = (id: string) => new RegExp(`\\b${id}\\b`);
const repeated = (items) => items.filter((item, i) => items.indexOf(item) !== i);

/**
 * Compares what was committed and sent with what the team really said. It reads the disk, never an engine's memory.
 * It checks that:
 * - Every confirmed input was stored before it was confirmed, and was applied once.
 * - A page named each alarm to its owner within the bounds in page-checks.ts. An alarm is an urgent incident, a P1
 *   that joined one, or a breach or escalation that joined an acknowledged incident.
 * - No owner acknowledged a fault that no page had shown them, unless they typed the incident's id.
 * - The messages that changed a task reached each room in the order in which they were applied.
 * - Before any breach, the agent had its whole response time, counted while it could know of the task. A clock that
 *   is set forward while the leader runs takes none of that time.
 * - No task stalled too soon after its reminder. No task that waited had a clock, or a blocker that was closed or
 *   less urgent.
 * - No task had two assignees, and each task's deadline fired once and not early.
 * - Each request for approval ended once and in time, and only the right owner's answer made it a yes.
 * - Each file was stored once, and every relay of its message named it.
 * - A routine had one task open at a time. Each cover ended, and until then its owner got no normal page.
 * - The output stayed in proportion to the input, and stopped in the end.
 * - Every relay, and every SOS line for the mirror, was delivered, summarised or listed as undeliverable. Nothing
 *   arrived twice on a platform that can detect a repeat.
 */
export class InvariantChecker {
  readonly #world: World;
  readonly #sayings: IntendedMessage[] = [];
  readonly #pressedCommands: string[] = [];
  readonly #presses: string[] = [];
  readonly #receipts = new Map<string, string>();
  readonly #tables = new Map<string, Map<string, object>>();
  readonly #fired = new Map<string, string[]>();
  readonly #texts = new Set<string>();
  readonly #journal: Entry[] = [];
  #snoozes = 0;

  constructor(world: World) {
    this.#world = world;
  }

  said(saying: IntendedMessage) {
    const { text } = saying;
    this.#sayings.push(saying);
    this.#texts.add(text);
    if (text.startsWith("/snooze")) this.#snoozes++;
  }

  pressed(platform: string, id: string, command: string) {
    this.#pressedCommands.push(command);
    this.#presses.push(`press ${platform} ${id}`);
    if (command.startsWith("/snooze")) this.#snoozes++;
  }

  /** Takes each commit as it lands, since some invariants are about how a record came to be as it is. */
  committed(writes) {
    const before = new Map();
    const journal = [];
    for (const [key, json] of writes) {
      const name = key.split("/")[1];
      if (json === null || !WATCHED.has(name)) continue;
      const record = JSON.parse(json);
      if (name === "journal") journal.push(record);
      if (name === "task" || name === "incident") before.set(record.id, this.#table(name).get(record.id));
      if (name !== "journal") this.#table(name).set(record.id, record);
    }
    const number = ({ id }) => Number(/\d+$/.exec(id)[0]);
    journal.sort((a, b) => number(a) - number(b));
    for (const entry of journal) {
      const subject = subjectOf(entry);
      const after = this.#table("task").get(subject) ?? this.#table("incident").get(subject);
      const was = before.has(subject) ? before.get(subject) : after;
      const message = this.#table("message").get(entry.message);
      const isIt = ({ ref, text, from, platform }: IntendedMessage) =>
        message.chat ? message.chat.ref === ref : !platform && message.text === text && message.from === from;
      const saying = message && this.#sayings.findLast(isIt);
      this.#journal.push({ ...entry, subject, saying, elapsed: this.#world.timeline.now, before: was, after });
    }
    for (const [i, entry] of journal.entries())
      this.#checkEntry(entry, journal.slice(i + 1), before.get(subjectOf(entry)));
    for (const [id, task] of before) if (task?.assignee) this.#checkTask(task, this.#table("task").get(id), journal);
  }

  /** A platform has been told that these are stored. */
  confirmed(platform: string, events) {
    for (const { ref, id } of events) {
      const stored = ref
        ? this.#table("post").has(`${platform} ${ref}`)
        : this.#table("once").has(`press ${platform} ${id}`);
      this.#expect(stored, `${ref ?? id} was acknowledged to ${platform} but is not on disk`);
    }
  }

  /** A caller of the API has been answered. */
  answered({ key, text }, receipt) {
    if (isRefusal(receipt)) return this.#expect(false, `${key} was refused: ${receipt.message}`);
    this.#expect(this.#table("message").get(receipt.id)?.text === text, `${key} was acknowledged but is not on disk`);
    this.#expect((this.#receipts.get(key) ?? receipt.id) === receipt.id, `${key} was applied twice`);
    this.#receipts.set(key, receipt.id);
  }

  taskIdOf(title: string): string | undefined {
    return this.#all("task").find((task) => task.title === title)?.id;
  }

  /** Whether deliveries are still being tried. */
  get delivering() {
    return this.#deliveries().some(({ failedAt }) => failedAt === undefined);
  }

  /** Call once all has come to rest. */
  conclude() {
    this.#inputsAppliedOnce();
    this.#everySosRaised();
    const world = this.#world;
    // Where the direct message and then the mention were both refused for good, all that is left is to show it.
    const refusals = this.#shown().filter(({ kind, to }) => kind === "mirror" && to.length > 0);
    const refused = (id: string) => refusals.some(({ text }) => names(id).test(text));
    world.faults.push(...new PageChecks(world, this.#journal, this.#sayings).faults(refused));
    world.faults.push(...new TaskChecks(world, this.#journal, this.#sayings).faults());
    world.faults.push(...fileFaults(world, this.#sayings, this.#all("message")));
    world.faults.push(...approvalFaults(world, this.#journal, [...this.#texts, ...this.#pressedCommands]));
    world.faults.push(...scheduleFaults(world, this.#journal));
    this.#noClockForgotten();
    world.faults.push(...waitingFaults(world, this.#journal, this.#all("task")));
    this.#sentOnce();
    this.#outputBounded();
  }

  #expect(holds, fault: string) {
    if (!holds) this.#world.faults.push(fault);
  }

  #table(name: string) {
    if (!this.#tables.has(name)) this.#tables.set(name, new Map());
    return this.#tables.get(name);
  }

  #all(name: string) {
    return [...this.#table(name).values()];
  }

  #deliveries() {
    const rows = [...this.#world.disk.rows].filter(([key]) => key.startsWith(`${OPEN}delivery/`));
    return rows.map(([, json]) => JSON.parse(json));
  }

  #checkEntry(entry, later, before) {
    const subject = subjectOf(entry);
    const number = entry.id.split("/").at(-1);
    this.#world.random.trace(`journal: ${subject} ${entry.reason}: ${entry.detail}`);
    this.#expect(!this.#table("journal").has(number), `two writers made the journal entry ${number}`);
    this.#table("journal").set(number, entry);
    const task = this.#table("task").get(subject);
    if (!task) return;
    if (RESTARTING.test(entry.reason)) this.#fired.delete(subject);
    // A task that closes loses the priority that it had from the tasks that waited for it.
    const { priority } = task.closedAt !== undefined && before?.ownPriority ? before : task;
    const limit = responseLimit(this.#world.team, priority, task.offeredAt);
    const due = {
      "task.breached": limit,
      "task.reminded": limit && Math.floor((task.offeredAt + limit) / 2),
      "task.overdue": task.deadline,
    }[entry.reason];
    if (due === undefined) return;
    const fired = this.#fired.get(subject) ?? [];
    this.#expect(!fired.includes(entry.reason), `${entry.reason} fired twice for ${subject}`);
    this.#fired.set(subject, [...fired, entry.reason]);
    // The record shows only the clock that the commit left running.
    if (later.some((each) => subjectOf(each) === subject && RESTARTING.test(each.reason))) return;
    this.#expect(
      due !== null && entry.at + this.#world.timeline.jumped("back") >= due,
      `${entry.reason} fired early for ${subject}`,
    );
  }

  #checkTask(before, after, journal) {
    if (after.assignee === before.assignee || before.status === "declined") return;
    const passed = journal.some((entry) => subjectOf(entry) === after.id && PASSING.test(entry.reason));
    this.#expect(passed, `${after.id} has two assignees: ${before.assignee} never gave it up to ${after.assignee}`);
  }

  #once(records, what: string) {
    this.#expect(records.length === 1, `${what} ${records.length} times`);
    return records[0];
  }

  #inputsAppliedOnce() {
    // The rest is the referee's mail, some of it in an owner's name.
    const messages = this.#all("message").filter(({ chat, text }) => chat || this.#texts.has(text));
    const said = this.#sayings.length;
    this.#expect(messages.length === said, `${said} messages were said, and ${messages.length} stored`);
    this.#expect(!messages.some(({ settling }) => settling), "a message was never applied");
    for (const { mark, from, handoff } of this.#sayings) {
      if (mark)
        this.#once(
          messages.filter(({ text }) => text.includes(mark)),
          `${mark} was stored`,
        );
      if (!handoff) continue;
      // A claim that overtook the handoff has made a task of the claimant's own, with the same title.
      const made = this.#all("journal").filter(({ reason, by }) => reason === "task.offered" && by === from);
      const offers = made.filter((entry) => this.#table("task").get(subjectOf(entry)).title === handoff);
      const tasks = this.#all("task").filter(({ title }) => title === handoff);
      const times = this.#sayings.filter((each) => each.handoff === handoff).length;
      this.#expect(tasks.length > 0 && offers.length <= times, `"${handoff}" was offered ${offers.length} times`);
    }
    for (const id of this.#presses) this.#expect(this.#table("once").has(id), `${id} was lost`);
    const snoozed = this.#all("journal").filter(({ reason }) => reason === "incident.snoozed").length;
    this.#expect(snoozed <= this.#snoozes, `${this.#snoozes} snoozes were applied ${snoozed} times`);
  }

  /** The failed deliveries that an owner is shown, as text. */
  #shown(platform?: string) {
    return this.#deliveries()
      .filter((delivery) => delivery.failedAt !== undefined && (!platform || delivery.platform === platform))
      .map(({ type, kind, to, pieces, text }) => ({
        type,
        kind,
        to,
        text: toPlainText(pieces?.flatMap((piece) => piece.text) ?? text ?? []),
      }));
  }

  #everySosRaised() {
    const { platforms, team } = this.#world;
    for (const { sos } of this.#sayings.filter((saying) => saying.sos)) {
      const raised = this.#all("incident").filter(
        ({ kind, summary }) => kind === "sos" && summary.includes(`“${sos}”`),
      );
      const incident = this.#once(raised, `the SOS "${sos}" was raised`);
      if (!incident) continue;
      const { id } = incident;
      // A long page that was dropped before its last part looks like a mirror line.
      const cutPages = this.#journal.filter((each) => each.subject === id && each.reason === "incident.page-dropped");
      for (const platform of platforms.filter(({ name }) => team.rooms.get(MIRROR).platforms.includes(name)))
        this.#checkCopies(
          platform,
          MIRROR,
          `${REFEREE_MARK} Urgent ${id} · SOS`,
          `the mirror line of ${id}`,
          cutPages.length,
        );
    }
  }

  #noClockForgotten() {
    const past = this.#world.random.clock.now() - 10_000;
    for (const { id, awaiting, stoppedAt, respondBy } of this.#all("task"))
      this.#expect(!awaiting || (stoppedAt ?? respondBy) > past || stoppedAt, `the clock of ${id} never fired`);
  }

  /** Words that belong in a room are there, or are shown as undeliverable; and just once, where the platform allows. */
  #checkCopies(platform, room: string, words: string, what: string, lookalikes = 0) {
    const isPageOrBoard = /this page is here|resolves this|Rule on one|Needs you/;
    const messages = platform.messages().filter(({ to, text }) => to.room === room && !isPageOrBoard.test(text));
    const posts = messages.flatMap(({ parts }) => parts);
    const copies = posts.reduce((sum, { text }) => sum + text.split(words).length - 1, 0);
    const shown = this.#shown(platform.name).some(({ text }) => text.includes(words));
    this.#expect(copies > 0 || shown, `${what} never reached ${platform.name}`);
    // A long message that was refused half way has left its other parts in the room. An edit that moves words to the
    // next part leaves them in both, if the first part's edit is refused.
    const hasRefusedEdit = this.#shown(platform.name).some(({ type, kind }) => type === "edit" && kind === "relay");
    const most = 1 + lookalikes + (shown || hasRefusedEdit ? 1 : 0);
    this.#expect(copies <= most || !platform.exactlyOnce, `${what} was sent twice on ${platform.name}`);
  }

  #sentOnce() {
    const { platforms, rings, team } = this.#world;
    for (const { name, posts } of platforms.filter(({ exactlyOnce }) => exactlyOnce))
      for (const key of repeated(posts.map((post) => post.key)))
        this.#expect(false, `${key} was sent twice on ${name}`);
    for (const key of repeated(rings.map((ring) => ring.key))) this.#expect(false, `${key} rang twice`);
    // Two agents that only talk trip the loop breaker, which stops their relays.
    if (this.#all("incident").some(({ kind }) => kind === "loop")) return;
    for (const { mark, room, platform: origin } of this.#sayings.filter((saying) => saying.mark)) {
      const others = platforms.filter(({ name }) => name !== origin && team.rooms.get(room).platforms.includes(name));
      // A backlog's messages about tasks that had closed may give way to one line, though one is reopened later.
      const { about } = this.#all("message").find(({ text }) => text.includes(mark)) ?? { about: [] };
      const stale =
        about.length > 0 &&
        about.every((id: string) => this.#journal.some(({ subject, after }) => subject === id && after?.closedAt));
      const summedUp = ({ posts }) =>
        posts.some(({ to, first }) => to.room === room && first.includes("Left out here"));
      // A late handoff is left out once its task is cancelled, and the journal says so.
      const withdrawn = ({ name }) =>
        stale &&
        this.#journal.some(
          ({ reason, detail }) => reason === "relay.dropped" && detail.includes(`${about[0]} in ${room} on ${name} `),
        );
      for (const platform of others.filter((each) => !(stale && summedUp(each)) && !withdrawn(each)))
        this.#checkCopies(platform, room, mark, `the relay of ${mark}`);
    }
  }

  #outputBounded() {
    const { platforms, team } = this.#world;
    const inputs = this.#sayings.length + this.#presses.length;
    const incidents = this.#table("incident").size;
    const ladders = (incidents + this.#snoozes) * team.owners.size * (team.rules.pageAllTimes + 2);
    for (const platform of platforms) {
      const { name } = platform;
      const messages = platform.messages().length;
      const most = 5 + 2 * inputs + 2 * incidents + 2 * ladders;
      this.#expect(messages <= most, `${messages} messages on ${name} for ${inputs} inputs and ${incidents} incidents`);
    }
    const most = inputs + 2 * team.agents.size + 2 * this.#table("task").size + this.#world.outages;
    this.#expect(incidents <= most, `${incidents} incidents for ${inputs} inputs`);
  }
}
