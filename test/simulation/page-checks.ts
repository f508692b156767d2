import { SECOND } from "./random.ts";
import type { IntendedMessage } from "./traffic.ts";
import type { World } from "./world.ts";

/** The bounds, in time that no fault disturbs. Each allows for settling, slow calls and noticing a step of the clock. */
const BOUND = {
  /** For the only SOS of its sender, whatever other senders do. */
  loneSos: 25 * SECOND,
  /** For any other alarm, which may wait out a limit on pages a minute. */
  usual: 90 * SECOND,
  /** More for an owner who can be reached only in the mirror, where pages share the room's budget. */
  mirror: 120 * SECOND,
};

/** A journal entry, with the elapsed time of its commit. */
export interface Entry {
  readonly subject: string;
  readonly reason: string;
  readonly detail: string;
  readonly by?: string;
  /** What the message that caused it meant. */
  readonly saying?: IntendedMessage;
  readonly elapsed: number;
  /** The task or incident that it is about, before and after that commit. */
  readonly before?;
  readonly after?;
}

interface Received {
  /** Undefined for a page in a room, which every owner can read. */
  readonly owner: string | undefined;
  readonly text: string;
  readonly elapsed: number;
}

const names = (text: string, id: string) => new RegExp(`\\b${id}\\b`).test(text);

/** Judges the pages that the platforms and pagers received. It knows nothing of how the rules keep track of them. */
export class PageChecks {
  readonly #world: World;
  readonly #journal: readonly Entry[];
  readonly #sayings: readonly IntendedMessage[];
  readonly #pages: Received[];

  constructor(world: World, journal: readonly Entry[], sayings: readonly IntendedMessage[]) {
    this.#world = world;
    this.#journal = journal;
    this.#sayings = sayings;
    const inChats = world.platforms
      .flatMap((platform) => platform.messages())
      .filter(({ to, text }) => to.type === "direct" || text.includes("this page is here because"))
      .map(({ to, text, elapsed }) => ({ owner: to.account?.split("@")[0], text, elapsed }));
    this.#pages = [...inChats, ...world.alerts.filter(({ action }) => action === "trigger")];
  }

  /** `refused` says whether a page about an incident was refused everywhere, and is listed as undeliverable. */
  *faults(refused: (incident: string) => boolean) {
    for (const entry of this.#journal) {
      const alarm = this.#alarmOf(entry);
      if (alarm && !refused(alarm.incident)) yield* this.#checkNamed(alarm);
      if (entry.reason === "incident.acknowledged" || entry.reason === "incident.snoozed")
        yield* this.#checkSeen(entry);
    }
  }

  /** What an entry obliges a page to say, to whom, and how soon. */
  #alarmOf(entry: Entry) {
    const { team } = this.#world;
    const { subject, reason, after, elapsed, detail } = entry;
    const usual = { incident: subject, owners: after?.owners, from: elapsed, bound: BOUND.usual, words: [] };
    if (reason === "incident.sos") {
      const own = this.#sayings.filter(({ sos, from }) => sos && from === entry.by);
      const saying = own.find(({ sos }) => detail.includes(`“${sos}”`));
      const bound = own.length === 1 ? BOUND.loneSos : BOUND.usual;
      // One of a counted series may be named by its id and its number.
      const words = saying ? [saying.counter === undefined ? saying.sos : String(saying.counter)] : [];
      return { ...usual, from: saying?.elapsed ?? elapsed, bound, words };
    }
    if (reason === "incident.overdue" || reason === "incident.blocked") return after.urgent ? usual : undefined;
    const quiet = (handle: string) => this.#withColleagues(handle).some((each) => team.owners.get(each).quietHours);
    if (reason === "task.breached") {
      const incident = /I\d+$/.exec(detail)[0];
      const owners = [team.agents.get(after.assignee ?? after.from)?.owner ?? after.assignee ?? after.from];
      const joined = this.#journal.slice(0, this.#journal.indexOf(entry)).findLast((each) => each.subject === incident);
      const unanswered = joined.before?.status === "open" && !joined.before.snoozedUntil;
      if (after.priority !== "P1" && (unanswered || owners.some(quiet))) return undefined;
      // While its owner has yet to answer, a further P1 is named by the next step of the ladder.
      const bound = BOUND.usual + (unanswered ? team.rules.pageOthersAfter + team.rules.pageAllEvery : 0);
      return { incident, owners, from: elapsed, bound, words: [subject], task: subject };
    }
    const complaint = entry.saying?.complaint;
    const pages = reason === "incident.escalation" || (reason === "incident.joined" && entry.before?.acknowledged);
    const owners = [team.agents.get(entry.by)?.owner];
    return complaint && pages && !owners.some(quiet) ? { ...usual, owners, words: [complaint] } : undefined;
  }

  *#checkNamed({ incident, owners: own, from, bound, words, task = undefined }) {
    const { team, timeline } = this.#world;
    const owners = own.flatMap((owner: string) => this.#withColleagues(owner));
    const direct = owners.every((handle: string) => isReachable(team.owners.get(handle)));
    const deadline = timeline.deadline(from, bound + (direct ? 0 : BOUND.mirror));
    const ends = ({ subject, reason, elapsed, after }: Entry) =>
      elapsed >= from &&
      elapsed <= deadline &&
      (subject === incident
        ? /^incident\.(acknowledged|snoozed|resolved|eased)$/.test(reason)
        : subject === task && (after.incidents?.breach !== incident || reason === "task.reprioritised"));
    if (this.#journal.some(ends)) return;
    const page = this.#pagesTo(owners).find(
      ({ text, elapsed }) => elapsed >= from && names(text, incident) && words.every((word) => says(text, word)),
    );
    const what = [incident, ...words].join(" ");
    if (!page) yield `no page named ${what} to ${owners}`;
    else if (page.elapsed > deadline) yield `${what} was paged ${page.elapsed - deadline} ms past its bound`;
  }

  /** An owner who did not type the incident's id must have been sent it, and each fault that was in it. */
  *#checkSeen(entry: Entry) {
    const { team, timeline } = this.#world;
    const { subject, by, saying } = entry;
    // An owner with no account and no pager has only an inbox.
    if (saying?.typed === subject || !isReachable(team.owners.get(by))) return;
    const earlier = this.#journal.slice(0, this.#journal.indexOf(entry));
    const late = earlier
      .filter((each) => each.reason === "task.breached" && names(each.detail, subject))
      .filter((each) => earlier.findLast((last) => last.subject === each.subject).after.incidents?.breach === subject)
      .map((each) => each.subject);
    const complaints = earlier.flatMap((each) => (each.subject === subject && each.saying?.complaint) || []);
    // A chat message counts from when it was written, unless a clock that was set back has hidden that.
    const at =
      saying?.platform && !timeline.jumped("back")
        ? Math.min(saying.elapsed + 2 * SECOND, entry.elapsed)
        : entry.elapsed;
    // The answer to an owner's command may show what its page did not.
    const answers = this.#world.platforms
      .flatMap((platform) => platform.messages())
      .filter(({ text }) => text.includes(`${subject} had more than your last page showed`));
    const pages = [...this.#pagesTo([by]), ...answers].filter(
      (page) => page.elapsed <= at && names(page.text, subject),
    );
    for (const words of [subject, ...late, ...complaints])
      if (!pages.some(({ text }) => says(text, words)))
        yield `${subject} was silenced by ${by}, who never saw ${words}`;
  }

  /** The owner, and whoever has covered for them. */
  #withColleagues(owner: string) {
    const covers = this.#journal.filter(({ subject, reason }) => subject === owner && reason === "cover.started");
    return [owner, ...covers.map(({ detail }) => detail.split(" ")[0])];
  }

  #pagesTo(owners: readonly string[]) {
    return this.#pages
      .filter(({ owner }) => owner === undefined || owners.includes(owner))
      .sort((a, b) => a.elapsed - b.elapsed);
  }
}

const isReachable = ({ accounts, hasPager }) => hasPager || Object.keys(accounts).length > 0;

/** A page names ten of an incident's tasks, and counts the others. */
function says(text: string, words: string) {
  return names(text, words) || (/^T\d+$/.test(words) && (text.match(/\bT\d+ “/g)?.length ?? 0) > 10);
}
