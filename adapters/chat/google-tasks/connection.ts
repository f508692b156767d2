import type { ChatMessage, ReadMark } from "../../../protocols/core/chat-event.ts";
import { DAY, MINUTE } from "../../../protocols/time/duration.ts";
import { type Failure, isTransient } from "../../results.ts";
import { createBackoff, sleep } from "../backoff.ts";
import type { ChatListener, Cursors } from "../port.ts";
import { type GoogleTask, TasksClient } from "./client.ts";
import { messageOf, type RoomList, readMarkOf, sortMessages } from "./inbound.ts";
import type { Outbound } from "./outbound.ts";
import type { GoogleTasksSetup } from "./platform.ts";
import { defaultPollSeconds } from "./quota.ts";
import { parseTask, type TaskMessage } from "./task-message.ts";

/** Each poll reaches this far behind the last, since a change may be listed late, or slip between two pages. */
const OVERLAP_MS = 5 * MINUTE;
/** Clearing a list changes its completed tasks. One that was completed this long before is ignored. */
const OLD_COMPLETION_MS = 7 * DAY;

const NOT_STORED: Failure = {
  ok: false,
  kind: "retry",
  reason: "What Google Tasks gave could not be stored. It will be read again: check the store.",
};

/** How far a list has been read, in Google's time. */
interface Position {
  /** What was completed before this is history. */
  readonly first: number;
  readonly last: number;
}

/** Google keeps no time of creation, so a cursor holds it for each message whose task is still open. */
const writtenKey = (list: string, task: string): string => `written ${list} ${task}`;

interface PolledList extends RoomList {
  position: Position | undefined;
  /** `position.last`, as the store has it. */
  stored: number;
  /** The messages of the last poll, by task id. */
  previous: ReadonlyMap<string, { readonly at: number; readonly words: string }>;
}

/** Google keeps no time of creation. `updated` is that time until the task is completed; then `Date` may be nearer. */
function writtenAt({ updated, completed }: GoogleTask, parsed: TaskMessage, notBefore: number): number {
  if (!completed) return updated;
  const claimed = Date.parse(parsed.date);
  return claimed >= notBefore && claimed < completed ? claimed : completed;
}

/** The polling loop. A list's position moves only once all that it gave is committed. */
export class Poller {
  readonly #client: TasksClient;
  readonly #outbound: Outbound;
  readonly #listener: ChatListener;
  readonly #cursors: Map<string, string>;
  readonly #stopping = new AbortController();
  readonly #running: Promise<void>;

  constructor({ settings, rooms, members }: GoogleTasksSetup, outbound: Outbound, listener: ChatListener, at: Cursors) {
    this.#client = new TasksClient(settings, this.#stopping.signal);
    this.#outbound = outbound;
    this.#listener = listener;
    this.#cursors = new Map(Object.entries(at));
    const polled = [...rooms].map(([room, { list }]): PolledList => {
      const position: Position | undefined = at[list] === undefined ? undefined : JSON.parse(at[list]);
      return { room, list, members, position, stored: position?.last ?? 0, previous: new Map() };
    });
    this.#running = this.#run(polled, (settings.pollSeconds ?? defaultPollSeconds(rooms.size)) * 1000);
  }

  /** Abandons a poll, but waits for a commit. */
  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#running;
  }

  async #run(polled: readonly PolledList[], everyMs: number): Promise<void> {
    const { signal } = this.#stopping;
    const retry = createBackoff({ firstMs: Math.min(everyMs, 1000), maxMs: Math.max(everyMs, 30_000) });
    while (!signal.aborted) {
      const failures: Failure[] = [];
      for (const each of polled) {
        const failure = await this.#poll(each).catch(() => NOT_STORED);
        if (failure) failures.push({ ...failure, reason: `The room ${each.room} cannot be read. ${failure.reason}` });
      }
      if (signal.aborted) return;
      const [failure] = failures;
      if (failure) this.#listener.connection({ up: false, reason: failure.reason, lasting: !isTransient(failure) });
      else {
        this.#listener.connection({ up: true });
        retry.reset();
      }
      // One broken list must not slow the others.
      if (failure && failures.length === polled.length) await retry.wait(signal, failure.retryAfterMs);
      else await sleep(everyMs, signal);
    }
  }

  async #poll(polled: PolledList): Promise<Failure | undefined> {
    const { list, position } = polled;
    const since = position && position.last - OVERLAP_MS;
    const answer = await this.#client.listChanged(list, since, position !== undefined);
    if (!answer.ok) return answer;
    const first = position?.first ?? answer.at;
    const history = Math.max(first, (since ?? 0) - OLD_COMPLETION_MS);
    // A new task goes to the top of its list.
    const tasks = answer.value
      .toReversed()
      // Google's apps delete a list's completed tasks in one step. Such a task was sent and read, so it counts.
      .filter((task) => (!task.deleted || task.completed) && (task.completed ?? history) >= history)
      .map((task) => ({ task, parsed: parseTask(task) }));
    // Until a send is confirmed the referee does not know its task, so a reply to it waits for a later poll.
    const unconfirmed = new Set(
      tasks.filter(({ parsed }) => this.#outbound.isUnconfirmed(parsed.key)).map(({ task }) => task.id),
    );

    const seen = new Map<string, { at: number; words: string }>();
    const messages: ChatMessage[] = [];
    // Read marks are repeated in each overlapping poll: one may have come before the referee knew its task.
    const marks: ReadMark[] = this.#outbound.lateMarks();
    const changes: Record<string, string | null> = {};
    let last = answer.at;
    for (const { task, parsed } of tasks) {
      const mark = readMarkOf(list, task);
      if (mark) marks.push(mark);
      if (unconfirmed.has(parsed.replyTo)) {
        last = Math.min(last, task.updated);
        continue;
      }
      const before = polled.previous.get(task.id);
      const key = writtenKey(list, task.id);
      const at = before?.at ?? Number(this.#cursors.get(key) ?? writtenAt(task, parsed, since ?? first));
      const words = `${task.title}\n${task.notes}`;
      const message = before?.words === words ? undefined : messageOf(task, parsed, polled, at);
      if (message) messages.push(message);
      if (message && !mark) changes[key] = String(at);
      if (message || before) seen.set(task.id, { at, words });
    }

    for (const { id, deleted, completed } of answer.value) {
      const key = writtenKey(list, id);
      if ((deleted || completed) && this.#cursors.has(key)) changes[key] = null;
    }

    // An idle list costs a write only now and then.
    const store = messages.length > 0 || Object.keys(changes).length > 0 || last - polled.stored > OVERLAP_MS;
    const cursors = store ? { ...changes, [list]: JSON.stringify({ first, last }) } : {};
    if (store || marks.length > 0) await this.#listener.commit([...sortMessages(messages), ...marks], cursors);
    for (const [key, value] of Object.entries(changes)) {
      if (value === null) this.#cursors.delete(key);
      else this.#cursors.set(key, value);
    }
    Object.assign(polled, { position: { first, last }, previous: seen, stored: store ? last : polled.stored });
    return undefined;
  }
}
