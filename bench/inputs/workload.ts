import { many } from "../harness/timing.ts";
import type { SeededRandom } from "./random.ts";
import { DOERS, type Draft, PLANNERS } from "./team.ts";
import { DEADLINES, ISSUES, PLACES, SYSTEMS, THINGS, VERBS } from "./vocabulary.ts";

export interface Handoff extends Draft {
  readonly to: string;
  readonly title: string;
  /** The title as somebody would say it back: in another order, and with a word more. */
  readonly reworded: string;
}

interface HandoffOptions {
  readonly from?: string;
  readonly to?: string;
  readonly priority?: string;
}

const PRIORITIES = ["P2", "P2", "P3", "P3", "P3", "P4", "P5"];

/** What agents write. No two titles have the same words, though each word is in a great many. */
export class Workload {
  readonly #random: SeededRandom;
  readonly #used = new Set<string>();

  constructor(random: SeededRandom) {
    this.#random = random;
  }

  subject(): Pick<Handoff, "title" | "reworded"> {
    const random = this.#random;
    const [verb, system, thing, place] = [VERBS, SYSTEMS, THINGS, PLACES].map((words) => random.pick(words));
    const title = `${verb} the ${system} ${thing} in ${place}`;
    if (this.#used.has(title)) return this.subject();
    this.#used.add(title);
    const ticket = random.chance(0.3) ? ` (ticket ${random.between(100, 99_999)})` : "";
    return { title: title + ticket, reworded: `${place} ${thing} ${verb} for ${system}, finally` };
  }

  prose(sentences: number): string {
    const random = this.#random;
    const sentence = (): string => {
      const link = random.chance(0.1) ? `, see https://example.com/runs/${random.between(1, 999_999)}` : "";
      return `The ${random.pick(SYSTEMS)} ${random.pick(THINGS)} in ${random.pick(PLACES)} ${random.pick(ISSUES)}${link}.`;
    };
    return many(sentences, sentence).join(" ");
  }

  /** About 300 bytes, in one of the styles that models use. Three in ten have a deadline in words. */
  handoff(wishes: HandoffOptions = {}): Handoff {
    const random = this.#random;
    const { from = random.pick(PLANNERS), to = random.pick(DOERS), priority = random.pick(PRIORITIES) } = wishes;
    const subject = this.subject();
    const fields = {
      Task: subject.title,
      Context: this.prose(random.between(1, 4)),
      Blockers: random.chance(0.5) && random.pick(["none", "n/a", `needs access to ${random.pick(SYSTEMS)}`]),
      Deadline: random.chance(0.3) && random.pick(DEADLINES),
      Priority: priority,
    };
    const [bullet, bold] = [random.pick(["- ", "- ", "• ", ""]), random.chance(0.2) ? "**" : ""];
    const lines = Object.entries(fields).flatMap(([label, value]) =>
      value ? `${bullet}${bold}${label}:${bold} ${value}` : [],
    );
    return { from, to, ...subject, text: [`[${from.toUpperCase()}]: @${to} HANDOFF:`, ...lines].join("\n") };
  }

  claim({ to, title }: Handoff): Draft {
    return { from: to, text: `${this.#random.pick(["", "On it! "])}[HANDLING: ${title}]` };
  }

  /** Names the task by its title, reworded half of the time. */
  done({ to, title, reworded }: Handoff): Draft {
    return { from: to, text: `[DONE: ${this.#random.chance(0.5) ? title : reworded}]` };
  }

  standup(from: string): Draft {
    const [current, next] = [this.subject().title, this.subject().title];
    return { from, text: `📊 STANDUP\n- Current: ${current}\n- Claw-bench: pass\n- Blocked: none\n- Next: ${next}` };
  }

  report(from: string): Draft {
    return { from, text: `[REPORT: ${this.prose(this.#random.between(1, 3))}]` };
  }

  sos(from: string): Draft & { issue: string } {
    const issue = `cannot ${this.subject().title}`;
    return { from, issue, text: `🚨 SOS\n- Issue: ${issue}\n- Impact: ${this.prose(1)}\n- Action needed: take a look` };
  }

  /** A Markdown note of about 1.5 KB. */
  note(index: number): { path: string; text: string } {
    const paragraphs = many(this.#random.between(1, 8), () => this.prose(this.#random.between(2, 7)));
    const path = `${this.#random.pick(SYSTEMS)}/note-${index}.md`;
    return { path, text: `# How to ${this.subject().title}\n\n${paragraphs.join("\n\n")}\n` };
  }
}
