import type { ChatAdapter, ChatListener, Cursors } from "../../adapters/chat/port.ts";
import { splitText } from "../../adapters/chat/split.ts";
import { toPlainText } from "../../protocols/core/text.ts";

/** Records each call, and answers with the next scripted outcome, else with `usual`'s, else with success. */
class Scripted {
  readonly calls = [];
  usual: (call) => unknown = () => undefined;
  readonly #script = [];
  readonly #clock;

  constructor(clock) {
    this.#clock = clock;
  }

  /** An outcome may be a promise, to keep the call in flight. */
  answerNext(...outcomes) {
    this.#script.push(...outcomes);
  }

  protected async answer(details, success = {}) {
    const call = { ...details, ...success, at: this.#clock.elapsed() };
    this.calls.push(call);
    const outcome = { ok: true, ...success, ...(await (this.#script.shift() ?? this.usual(call))) };
    call.ok = outcome.ok;
    return outcome;
  }
}

export const failure = (kind, more = {}) => ({ ok: false, kind, reason: `It failed (${kind}).`, ...more });

/** A chat platform on which all rooms share one lane and its `budgets`, as the topics of one group do. */
export class ScriptedChat extends Scripted {
  budgets: { count: number; perMs: number }[] = [];
  limit = 4000;
  mentionsSingly = false;
  /** The adapter that is listening, if any. */
  listener: ChatListener | undefined;
  /** The cursors that each start was given. */
  readonly starts: Cursors[] = [];
  #refs = 0;

  made(method) {
    return this.calls.filter((call) => call.method === method);
  }

  /** The texts that were posted with success. */
  get posted() {
    return this.made("send").flatMap((call) => (call.ok ? call.text : []));
  }

  readonly platform = { load: async () => ({ connect: () => this.#adapter() }) };

  #adapter(): ChatAdapter {
    return {
      mentionsSingly: this.mentionsSingly,
      start: (listener, cursors) => {
        if (this.listener) throw new Error("Two adapters are listening at once.");
        this.listener = listener;
        this.starts.push(cursors);
        listener.connection({ up: true });
      },
      stop: async () => {
        this.listener = undefined;
      },
      rateLimit: (to, action) => {
        if (action !== "send") return { key: action, budgets: [] };
        return to.type === "direct" ? { key: to.account, budgets: [] } : { key: "group", budgets: this.budgets };
      },
      split: (text, lead) =>
        splitText(text, { limit: this.limit, lead, measure: (span) => toPlainText([span]).length }),
      send: (to, message, attempt) =>
        this.answer(
          { method: "send", to, message, attempt, text: toPlainText(message.text) },
          { ref: `r${++this.#refs}` },
        ),
      edit: (ref, message) => this.answer({ method: "edit", ref, message, text: toPlainText(message.text) }),
      react: (ref, mark) => this.answer({ method: "react", ref, mark }),
      pin: (ref) => this.answer({ method: "pin", ref }),
    };
  }
}

export class ScriptedWakeSender extends Scripted {
  readonly method = {
    repeatable: false,
    load: async () => ({ send: (wake, attempt) => this.answer({ ...wake, attempt }) }),
  };
}

export class ScriptedPager extends Scripted {
  readonly kind = {
    type: "beeper",
    load: async () => ({ alert: (alert, attempt) => this.answer({ ...alert, attempt }) }),
  };
}
