import { BACKLOG_AFTER_MS, goesFirst, type Summary, summarise } from "../../protocols/delivery/backlog.ts";
import { mustFollow, RANK, type Rank, rankOf } from "../../protocols/delivery/order.ts";
import { incidentsToPage, PAGE_FALLBACK_AFTER_MS, pageOtherOwners } from "../../protocols/delivery/pages.ts";
import { type Queued, queuedOf } from "../../protocols/delivery/queued.ts";
import { type DropReason, dropReason, recordDropped } from "../../protocols/delivery/relevance.ts";
import { trimmedReminder } from "../../protocols/delivery/reminders.ts";
import { NO_WAY_TO_PAGE, recordSent, recordUnpaged } from "../../protocols/delivery.ts";
import type { Desk } from "../../protocols/desk.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import type { Send } from "../../protocols/send.ts";
import type { Instant, Team } from "../../protocols/team.ts";

/** How a destination takes messages: at once, not now, never, or one in each `everyMs`. */
export type Service = "up" | "down" | "refusing" | { readonly everyMs: number };

/** What became of a send at one destination: a platform, `pager OWNER` or `doorbell AGENT`. */
export interface Result {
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
  hopes?: Set<string> | undefined;
}

interface Waiting {
  readonly send: Send;
  readonly queued: Queued;
  rank: Rank;
  readonly summary?: Summary;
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
  readonly #report: (result: Result) => void;
  readonly #services = new Map<string, Service>();
  readonly #freeAt = new Map<string, Instant>();
  #waiting: Waiting[] = [];

  constructor(report: (result: Result) => void) {
    this.#report = report;
  }

  setService(destination: string, service: Service): void {
    if (service === "up") this.#services.delete(destination);
    else this.#services.set(destination, service);
    this.#freeAt.delete(destination);
  }

  /** When there is next something to do. It may be in the past. */
  nextAt(): Instant | undefined {
    let at: Instant | undefined;
    for (const { destination, progress, send } of this.#waiting)
      at = soonest(at, this.#turnAt(destination), progress.hopes && send.at + PAGE_FALLBACK_AFTER_MS);
    return at;
  }

  /** Queues the sends of a batch that has concluded. */
  queue(desk: Desk, step: Step): void {
    // Giving up on a page adds a send, which this loop then reaches too.
    for (const send of desk.sends) {
      if (send.route.via === "page-update")
        for (const each of this.#waiting.filter(({ queued }) => queued.incidents)) this.#drop(desk, step, each);
      const queued = queuedOf(desk, send);
      const destinations = destinationsOf(desk.team, send);
      const progress: Progress = { delivered: false };
      if (send.route.via === "page") {
        // A pager cannot take a ruling, so it stands in for the direct message only where there can be none.
        progress.hopes = new Set(destinations.some(isPlatform) ? destinations.filter(isPlatform) : destinations);
        if (destinations.length === 0) this.#fallBack(desk, step, { send, queued, progress }, NO_WAY_TO_PAGE);
      } else if (destinations.length === 0) {
        this.#report({ send, destination: undefined, outcome: "delivered", first: true });
      }
      const rank = rankOf(desk, send);
      for (const destination of destinations) this.#waiting.push({ send, queued, rank, destination, progress });
    }
  }

  /** Delivers all that can go now. */
  deliver(desk: Desk, step: Step): void {
    const reviewed = new Set<string>();
    for (let next = this.#next(desk.now); next; next = this.#next(desk.now)) {
      const place = placeOf(next);
      if (place !== undefined && desk.now - next.send.at >= BACKLOG_AFTER_MS && !reviewed.has(place)) {
        reviewed.add(place);
        this.#review(desk, step, next);
        continue;
      }
      const first = this.#firstBefore(next);
      if (!this.#drop(desk, step, first)) this.#send(desk, step, first);
    }
    for (const each of this.#waiting)
      if (each.progress.hopes && each.send.at + PAGE_FALLBACK_AFTER_MS <= desk.now)
        this.#fallBack(desk, step, each, "The platform is not answering.");
  }

  #turnAt(destination: string): Instant | undefined {
    return this.#services.get(destination) === "down" ? undefined : (this.#freeAt.get(destination) ?? 0);
  }

  #next(now: Instant): Waiting | undefined {
    let best: Waiting | undefined;
    for (const each of this.#waiting) {
      if ((this.#turnAt(each.destination) ?? Infinity) > now) continue;
      // What is sent at one instant, with no queue, is shown in the order in which it was decided.
      if (each.send.at === now && !this.#services.has(each.destination)) return best ?? each;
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

  #review(desk: Desk, step: Step, next: Waiting): void {
    const { destination } = next;
    const all = this.#waiting.filter((each) => placeOf(each) === placeOf(next));
    for (const each of all) if (each.rank === RANK.usual && goesFirst(desk, each.queued)) each.rank = RANK.handoff;
    const backlog = all.map((waiting) => {
      const { route } = waiting.send;
      return { ...waiting.queued, relays: route.via === "relay" ? [route.message] : [], started: false, waiting };
    });
    const earlier = all.find(({ summary }) => summary);
    const review = step(() => summarise(desk, destination, backlog, earlier?.summary));
    if (!review) return;
    if (earlier) this.#remove(earlier);
    for (const { waiting } of review.stale) {
      this.#remove(waiting);
      this.#report({ send: { ...waiting.send, at: desk.now }, destination, outcome: "summarised", first: false });
    }
    const { text, summary } = review;
    const queued = { kind: "notice", to: [], about: [] } as const;
    const route = { via: "room", room: roomOf(next) ?? "", platforms: [destination] } as const;
    const send = { ...queued, at: desk.now, text, route };
    this.#waiting.push({ send, queued, rank: RANK.usual, destination, progress: { delivered: false }, summary });
  }

  #remove(waiting: Waiting): void {
    this.#waiting.splice(this.#waiting.indexOf(waiting), 1);
  }

  #drop(desk: Desk, step: Step, waiting: Waiting): boolean {
    const { send, queued, destination } = waiting;
    const reason = step(() => dropReason(desk, queued));
    if (!reason) return false;
    this.#remove(waiting);
    step(() => recordDropped(desk, queued, reason, wayOf(destination)));
    this.#report({ send: { ...send, at: desk.now }, destination, outcome: reason, first: false });
    return true;
  }

  #send(desk: Desk, step: Step, waiting: Waiting): void {
    const { destination, progress } = waiting;
    const service = this.#services.get(destination);
    const words = step(() => trimmedReminder(desk, waiting.queued));
    const send = { ...waiting.send, ...words, at: desk.now };
    this.#remove(waiting);
    if (service === "refusing") {
      this.#report({ send, destination, outcome: "refused", first: false });
      const {
        to: [owner = ""],
        incidents = [],
      } = waiting.queued;
      const isStillTried = (id: string): boolean =>
        this.#waiting.some(({ queued }) => queued.to[0] === owner && queued.incidents?.includes(id));
      if (!progress.hopes)
        step(() =>
          pageOtherOwners(
            desk,
            owner,
            incidents.filter((id) => !isStillTried(id)),
          ),
        );
      else if (progress.hopes.delete(destination) && progress.hopes.size === 0)
        this.#fallBack(desk, step, waiting, "It was refused.");
      return;
    }
    if (typeof service === "object") this.#freeAt.set(destination, desk.now + service.everyMs);
    if (progress.hopes?.has(destination)) progress.hopes = undefined;
    const platform = isPlatform(destination) ? destination : undefined;
    step(() => recordSent(desk, { ...waiting.queued, ...words, platform, way: wayOf(destination) }));
    this.#report({ send, destination, outcome: "delivered", first: !progress.delivered });
    progress.delivered = true;
  }

  #fallBack(desk: Desk, step: Step, page: Pick<Waiting, "send" | "queued" | "progress">, reason: string): void {
    const { route, about, text } = page.send;
    page.progress.hopes = undefined;
    if (route.via !== "page") return;
    const { owner, buttons } = route;
    step(() =>
      recordUnpaged(desk, { owner, incidents: incidentsToPage(desk, page.queued), about, text, buttons, reason }),
    );
  }
}
