import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Team } from "../../protocols/core/team.ts";
import {
  BACKLOG_AFTER_MS,
  type BacklogSummary,
  goesFirst,
  summarizeBacklog,
} from "../../protocols/delivery/backlog.ts";
import { mustFollow, RANK, type Rank, rankOf } from "../../protocols/delivery/ordering.ts";
import { incidentsToPage, PAGE_FALLBACK_AFTER_MS, pageOtherOwners } from "../../protocols/delivery/pages.ts";
import { type QueuedMessage, toQueuedMessage } from "../../protocols/delivery/queued-message.ts";
import { type DropReason, dropReason, recordDropped } from "../../protocols/delivery/relevance.ts";
import { trimReminder } from "../../protocols/delivery/reminders.ts";
import { NO_WAY_TO_PAGE, recordSent, recordUndeliveredPage } from "../../protocols/delivery/send-results.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import type { Send } from "../../protocols/records/send.ts";
import type { Instant } from "../../protocols/time/instant.ts";

/** How a destination takes messages: at once, not now, never, or one in each `everyMs`. */
export type DestinationState = "up" | "down" | "refusing" | { readonly everyMs: number };

/** What became of a send at one destination: a platform, `pager OWNER` or `doorbell AGENT`. */
export interface VirtualResult {
  /** As it was delivered, with the time of this result. */
  readonly send: Send;
  /** Undefined for a send that has nowhere to go, such as one that is only in inboxes. */
  readonly destination: string | undefined;
  readonly outcome: "delivered" | "refused" | "summarised" | DropReason;
  /** Whether this is the first destination that the send has reached. */
  readonly first: boolean;
}

/** What the copies of one send share. */
interface Progress {
  delivered: boolean;
  /** For a page: the destinations that may yet bring it to its owner, until one does or it goes to the mirror. */
  remaining?: Set<string> | undefined;
}

interface Waiting {
  readonly send: Send;
  readonly queued: QueuedMessage;
  rank: Rank;
  readonly summary?: BacklogSummary;
  readonly destination: string;
  readonly progress: Progress;
}

/** Runs `work` as one step of the ledger, which may run it more than once. */
type Step = <T>(work: () => T) => T;

function destinationsOf({ owners, rooms }: Team, { route }: Send): readonly string[] {
  switch (route.via) {
    case "room":
    case "relay":
      return route.platforms;
    case "reaction":
    case "reply":
      return [route.source.platform];
    case "page": {
      const owner = owners.get(route.owner);
      return [...Object.keys(owner?.accounts ?? {}), ...(owner?.hasPager ? [`pager ${route.owner}`] : [])];
    }
    case "sign-in":
      return [route.platform];
    case "wake":
      return [`doorbell ${route.agent}`];
    case "board":
      return rooms.get(route.room)?.platforms ?? [];
    default:
      return [];
  }
}

const roomOf = ({ send: { route } }: Waiting): string | undefined =>
  route.via === "room" || route.via === "relay" ? route.room : undefined;
const placeOf = (waiting: Waiting): string | undefined =>
  roomOf(waiting) && `${roomOf(waiting)} on ${waiting.destination}`;
const isPlatform = (destination: string): boolean => !destination.includes(" ");
const wayOf = (destination: string): string =>
  isPlatform(destination) ? `on ${destination}` : `by ${destination.split(" ")[0]}`;

/**
 * The outbox on a virtual clock. It asks the same rules as the real one what still matters and what goes first, and
 * tells them what was delivered. It does not split, merge or retry messages.
 */
export class VirtualOutbox {
  readonly #report: (result: VirtualResult) => void;
  readonly #states = new Map<string, DestinationState>();
  readonly #freeAt = new Map<string, Instant>();
  #waiting: Waiting[] = [];

  constructor(report: (result: VirtualResult) => void) {
    this.#report = report;
  }

  setState(destination: string, state: DestinationState): void {
    if (state === "up") this.#states.delete(destination);
    else this.#states.set(destination, state);
    this.#freeAt.delete(destination);
  }

  /** When there is next something to do. It may be in the past. */
  nextAt(): Instant | undefined {
    let at: Instant | undefined;
    for (const { destination, progress, send } of this.#waiting)
      at = soonest(at, this.#readyAt(destination), progress.remaining && send.at + PAGE_FALLBACK_AFTER_MS);
    return at;
  }

  /** Queues the sends of a batch that has ended. */
  queue(ctx: RuleContext, step: Step): void {
    // Giving up on a page adds a send, which this loop then reaches too.
    for (const send of ctx.sends) {
      if (send.route.via === "page-update")
        for (const each of this.#waiting.filter(({ queued }) => queued.incidents)) this.#drop(ctx, step, each);
      const queued = toQueuedMessage(ctx, send);
      const destinations = destinationsOf(ctx.team, send);
      const progress: Progress = { delivered: false };
      if (send.route.via === "page") {
        // A pager cannot take a ruling, so it stands in for the direct message only where there can be none.
        progress.remaining = new Set(destinations.some(isPlatform) ? destinations.filter(isPlatform) : destinations);
        if (destinations.length === 0) this.#fallBack(ctx, step, { send, queued, progress }, NO_WAY_TO_PAGE);
      } else if (destinations.length === 0) {
        this.#report({ send, destination: undefined, outcome: "delivered", first: true });
      }
      const rank = step(() => rankOf(ctx, send));
      for (const destination of destinations) this.#waiting.push({ send, queued, rank, destination, progress });
    }
  }

  /** Delivers all that can go now. */
  deliver(ctx: RuleContext, step: Step): void {
    const reviewed = new Set<string>();
    for (let next = this.#next(ctx.now); next; next = this.#next(ctx.now)) {
      const place = placeOf(next);
      if (place !== undefined && ctx.now - next.send.at >= BACKLOG_AFTER_MS && !reviewed.has(place)) {
        reviewed.add(place);
        this.#review(ctx, step, next);
        continue;
      }
      const first = this.#firstBefore(next);
      if (!this.#drop(ctx, step, first)) this.#send(ctx, step, first);
    }
    for (const each of this.#waiting)
      if (each.progress.remaining && each.send.at + PAGE_FALLBACK_AFTER_MS <= ctx.now)
        this.#fallBack(ctx, step, each, "The platform is not answering.");
  }

  #readyAt(destination: string): Instant | undefined {
    return this.#states.get(destination) === "down" ? undefined : (this.#freeAt.get(destination) ?? 0);
  }

  #next(now: Instant): Waiting | undefined {
    let best: Waiting | undefined;
    for (const each of this.#waiting) {
      if ((this.#readyAt(each.destination) ?? Infinity) > now) continue;
      // What is sent at one instant, with no queue, is shown in the order in which it was decided.
      if (each.send.at === now && !this.#states.has(each.destination)) return best ?? each;
      if (each.rank < (best?.rank ?? RANK.board + 1)) best = each;
    }
    return best;
  }

  /** The message itself, or the earliest one about the same task that must go before it. */
  #firstBefore(later: Waiting): Waiting {
    const earlier = this.#waiting.find(
      (each) =>
        each === later ||
        (each.destination === later.destination &&
          mustFollow(later.queued, each.queued, placeOf(each) === placeOf(later))),
    );
    return earlier && earlier !== later ? this.#firstBefore(earlier) : later;
  }

  #review(ctx: RuleContext, step: Step, next: Waiting): void {
    const { destination } = next;
    const all = this.#waiting.filter((each) => placeOf(each) === placeOf(next));
    for (const each of all) if (each.rank === RANK.usual && goesFirst(ctx, each.queued)) each.rank = RANK.handoff;
    const backlog = all.map((waiting) => {
      const { route } = waiting.send;
      return { ...waiting.queued, relays: route.via === "relay" ? [route.message] : [], started: false, waiting };
    });
    const earlier = all.find(({ summary }) => summary);
    const review = step(() => summarizeBacklog(ctx, destination, backlog, earlier?.summary));
    if (!review) return;
    if (earlier) this.#remove(earlier);
    for (const { waiting } of review.stale) {
      this.#remove(waiting);
      this.#report({ send: { ...waiting.send, at: ctx.now }, destination, outcome: "summarised", first: false });
    }
    const { text, summary } = review;
    const queued = { kind: "notice", to: [], about: [] } as const;
    const route = { via: "room", room: roomOf(next) ?? "", platforms: [destination] } as const;
    const send = { ...queued, at: ctx.now, text, route };
    this.#waiting.push({ send, queued, rank: RANK.usual, destination, progress: { delivered: false }, summary });
  }

  #remove(waiting: Waiting): void {
    this.#waiting.splice(this.#waiting.indexOf(waiting), 1);
  }

  #drop(ctx: RuleContext, step: Step, waiting: Waiting): boolean {
    const { send, queued, destination } = waiting;
    const reason = step(() => dropReason(ctx, queued));
    if (!reason) return false;
    this.#remove(waiting);
    step(() => recordDropped(ctx, queued, reason, wayOf(destination)));
    this.#report({ send: { ...send, at: ctx.now }, destination, outcome: reason, first: false });
    return true;
  }

  #send(ctx: RuleContext, step: Step, waiting: Waiting): void {
    const { destination, progress } = waiting;
    const service = this.#states.get(destination);
    const words = step(() => trimReminder(ctx, waiting.queued));
    const send = words || waiting.send.at !== ctx.now ? { ...waiting.send, ...words, at: ctx.now } : waiting.send;
    this.#remove(waiting);
    if (service === "refusing") {
      this.#report({ send, destination, outcome: "refused", first: false });
      const { to, incidents = [] } = waiting.queued;
      const [owner = ""] = to;
      const isStillTried = (id: string): boolean =>
        this.#waiting.some(({ queued }) => queued.to[0] === owner && queued.incidents?.includes(id));
      const unreachable = incidents.filter((id) => !isStillTried(id));
      if (!progress.remaining) step(() => pageOtherOwners(ctx, owner, unreachable));
      else if (progress.remaining.delete(destination) && progress.remaining.size === 0)
        this.#fallBack(ctx, step, waiting, "It was refused.");
      return;
    }
    if (typeof service === "object") this.#freeAt.set(destination, ctx.now + service.everyMs);
    if (progress.remaining?.has(destination)) progress.remaining = undefined;
    const platform = isPlatform(destination) ? destination : undefined;
    step(() => recordSent(ctx, { platform, way: wayOf(destination), ...waiting.queued, ...words }));
    this.#report({ send, destination, outcome: "delivered", first: !progress.delivered });
    progress.delivered = true;
  }

  #fallBack(ctx: RuleContext, step: Step, page: Pick<Waiting, "send" | "queued" | "progress">, reason: string): void {
    const { route, about, text } = page.send;
    page.progress.remaining = undefined;
    if (route.via !== "page") return;
    const { owner, buttons } = route;
    step(() =>
      recordUndeliveredPage(ctx, { owner, incidents: incidentsToPage(ctx, page.queued), about, text, buttons, reason }),
    );
  }
}
