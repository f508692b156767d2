import { vi } from "vitest";
import type { ChatListener, ConnectionState } from "../../../adapters/chat/port.ts";
import type { ChatEvent, ChatMessage } from "../../../protocols/core/chat-event.ts";

/** Retries `probe` until it returns something truthy, and returns that. */
export function until<T>(probe: () => T | Promise<T>) {
  return vi.waitUntil(probe, { timeout: 15_000, interval: 5 });
}

/** Stands in for the engine: keeps what an adapter commits and reports. It answers a press with "Did COMMAND". */
export class Recorder implements ChatListener {
  readonly events: ChatEvent[] = [];
  readonly cursors: Record<string, string> = {};
  readonly states: ConnectionState[] = [];
  /** How many events were committed when the adapter first reported up. */
  eventsWhenUp: number | undefined;
  /** Runs before each commit that has events. It may wait, to hold the commit, or throw, to fail it. */
  beforeCommit: (events: readonly ChatEvent[]) => unknown = () => {};
  #last: Promise<unknown> = Promise.resolve();

  commit(events: readonly ChatEvent[], cursors: Readonly<Record<string, string | null>> = {}) {
    const done = this.#last.then(async () => {
      if (events.length > 0) await this.beforeCommit(events);
      this.events.push(...events);
      for (const [key, value] of Object.entries(cursors)) {
        if (value === null) delete this.cursors[key];
        else this.cursors[key] = value;
      }
      return events.map((event) => (event.type === "button" ? `Did ${event.command}` : undefined));
    });
    this.#last = done.catch(() => {});
    return done;
  }

  connection(state: ConnectionState) {
    if (state.up) this.eventsWhenUp ??= this.events.length;
    this.states.push(state);
  }

  get messages() {
    return this.events.filter((event): event is ChatMessage => event.type === "message");
  }

  /** Waits for a committed message that contains `text`. */
  heard(text: string) {
    return until(() => this.messages.find((message) => message.text.includes(text)));
  }

  up() {
    return until(() => this.states.at(-1)?.up);
  }

  /** Waits for a report of being down, lasting or not. */
  down(lasting: boolean) {
    return until(() => this.states.flatMap((state) => (!state.up && state.lasting === lasting ? [state] : []))[0]);
  }
}
