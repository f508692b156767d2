import { pluralize, quote } from "../context/formatting.ts";
import { rosterNames } from "../context/member-names.ts";
import { maskSecrets } from "../core/secrets.ts";
import type { Team } from "../core/team.ts";
import { parse } from "../grammar/parse.ts";
import { isTooLong, truncateOversize } from "../messages/oversize.ts";
import { HOUR, MINUTE } from "../time/duration.ts";

const PAGE_AFTER = MINUTE;
const POSTPONE_FOR = 10_000;
/** A store that is nearly full can alternate between failing and working. That counts as one outage. */
const OVER_AFTER = 30_000;
/** The least time since the last page, by what there is to tell. */
const GAP = { newSender: MINUTE, newSos: 15 * MINUTE, nothingNew: HOUR };
const MOST_SOS_PER_SENDER = 3;

export interface OutagePage {
  /** Whether it says that the outage has ended. */
  readonly over: boolean;
  readonly text: string;
}

/** A platform on which an SOS would not be seen. */
export interface UnreadChat {
  readonly platform: string;
  readonly reason: string | undefined;
}

/** The SOS of one sender: the first, the latest few, and how many others were left out. */
interface SenderSos {
  readonly issues: string[];
  omitted: number;
}

/**
 * Decides when the owners are paged about a store that cannot commit, and what they read. It lives in memory alone.
 * Times are elapsed milliseconds, so that a step of the wall clock changes nothing.
 */
export class StoreOutage {
  readonly #since: number;
  readonly #sos = new Map<string, SenderSos>();
  /** The platforms that a page has called unread. */
  readonly #toldUnread = new Set<string>();
  #unread: readonly UnreadChat[] = [];
  #failedAt: number;
  /** The first page is due at the first failure from this time on. */
  #firstPageAt: number;
  #cause = "";
  #pagedAt: number | undefined;
  #gap = GAP.nothingNew;
  /** An SOS was refused through the API, so nothing will bring it back, and no page has named it yet. */
  #hasUnpagedSos = false;

  constructor(now: number) {
    this.#since = now;
    this.#firstPageAt = now + PAGE_AFTER;
    this.#failedAt = now;
  }

  get hasSos(): boolean {
    return this.#sos.size > 0;
  }

  recordFailure(now: number, cause: string): void {
    this.#failedAt = now;
    this.#cause = cause;
  }

  /** Remembers each SOS in a member's message that could not be stored or applied. A chat's is `readAgain` later. */
  recordMessage(team: Team, from: string, text: string, readAgain: boolean): void {
    const masked = isTooLong(text) ? truncateOversize(text, team, from).text : maskSecrets(text, team.secrets);
    for (const { type, subject, fields, after } of parse(masked, rosterNames(team), from).statements) {
      const parts = [...new Set([subject, ...Object.values(fields), after])].filter(Boolean);
      const issue = quote(parts.join(" · ") || masked, 240);
      const sender = this.#sos.get(from) ?? { issues: [], omitted: 0 };
      if (type !== "sos" || sender.issues.includes(issue)) continue;
      this.#hasUnpagedSos ||= !readAgain;
      this.#gap = Math.min(this.#gap, this.#sos.has(from) ? GAP.newSos : GAP.newSender);
      if (sender.issues.push(issue) > MOST_SOS_PER_SENDER) sender.omitted += sender.issues.splice(1, 1).length;
      this.#sos.set(from, sender);
    }
  }

  /** Takes the platforms that cannot be read now. Owners who were told otherwise are paged again, once for each. */
  recordUnread(unread: readonly UnreadChat[]): void {
    this.#unread = unread;
    if (unread.some(({ platform, reason }) => reason && !this.#toldUnread.has(platform))) this.#gap = GAP.newSender;
  }

  /** How long ago the store first failed. */
  age(now: number): number {
    return now - this.#since;
  }

  isOver(now: number): boolean {
    return now - this.#failedAt >= OVER_AFTER;
  }

  isPageDue(now: number): boolean {
    if (this.#pagedAt === undefined) return this.#failedAt >= this.#firstPageAt;
    return this.#failedAt === now && now - this.#pagedAt >= this.#gap;
  }

  /** Another node does the paging for now. This one pages later only if its store is still failing then. */
  postpone(now: number): void {
    this.#firstPageAt = now + POSTPONE_FOR;
  }

  /** The page that is due. `node` names the server, where a team has several. */
  takePage(now: number, node: string): OutagePage {
    this.#pagedAt = now;
    this.#hasUnpagedSos = false;
    this.#gap = GAP.nothingNew;
    const lead = `${node} has been unable to write to its store for ${this.#duration()}. ${this.#cause}`;
    for (const { platform } of this.#unread) this.#toldUnread.add(platform);
    const end = [
      "Until that is fixed it takes no posts and sends no other page. In chat, it looks only for an SOS.",
      ...this.#unread.map(({ platform, reason = "" }) =>
        `Chat on ${platform} is unread, so watch it yourself. ${reason}`.trim(),
      ),
    ];
    return { over: false, text: this.#textAround(lead, end.join("\n")) };
  }

  /** The urgent page that is due at the end, however short the outage was, where an SOS would otherwise be lost. */
  refusedSosPage(node: string): OutagePage | undefined {
    if (!this.#hasUnpagedSos) return undefined;
    const lead = `${node} refused an SOS while it could not write to its store.`;
    const end = "There is no incident for it unless its sender repeats it, so this page will not come again.";
    return { over: false, text: this.#textAround(lead, end) };
  }

  /** What owners who were paged are told at the end. */
  lastPage(node: string): OutagePage | undefined {
    if (this.#pagedAt === undefined) return undefined;
    const lead = `${node} can write to its store again, after ${this.#duration()}.`;
    const end =
      "It reads the chat messages that it missed. A post that the API refused counts only if its sender repeats it.";
    return { over: true, text: this.#textAround(lead, end) };
  }

  #duration(): string {
    return pluralize(Math.round((this.#failedAt - this.#since) / MINUTE), "minute");
  }

  /** A page's text: a line for each sender's SOS, between its first line and its last. */
  #textAround(lead: string, end: string): string {
    const lines = [...this.#sos].map(([from, { issues, omitted }]) => {
      return `• SOS from ${from}, which could not be stored: ${issues.join(", ")}${omitted > 0 ? ` and ${omitted} more` : ""}`;
    });
    return [lead, ...lines, end].join("\n");
  }
}
