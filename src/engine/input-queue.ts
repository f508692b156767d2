/** A batch takes no more chat events once those that it has weigh this much. */
const MOST_CHAT_WEIGHT = 25;
/** So many characters take about as long to read as a short message takes to apply. */
const CHARACTERS_PER_WEIGHT = 1024;

/** What it costs to deal with a message, where a short one, or a deadline, counts as 1. */
export const weightOf = (text: string | undefined): number =>
  1 + Math.floor((text?.length ?? 0) / CHARACTERS_PER_WEIGHT);

/** The inputs of the next batch. A flood of chat events is spread over several batches, and other inputs overtake it. */
export class InputQueue<Input> {
  #next: Input[] = [];
  #chatWeight = 0;
  readonly #heldBack: { readonly inputs: readonly Input[]; readonly weight: number }[] = [];

  get hasHeldBack(): boolean {
    return this.#heldBack.length > 0;
  }

  add(input: Input): void {
    this.#next.push(input);
  }

  /** These inputs share one batch, and follow all that came from chat before them. */
  addFromChat(inputs: readonly Input[], weight: number): void {
    const mustWait = this.hasHeldBack || this.#chatWeight >= MOST_CHAT_WEIGHT;
    if (mustWait) this.#heldBack.push({ inputs, weight });
    else this.#admit(inputs, weight);
  }

  /** Moves a part of the flood into the next batch. Says whether that went far over the limit, since a call is never cut. */
  admitHeldBack(): boolean {
    const before = this.#chatWeight;
    while (this.#chatWeight < MOST_CHAT_WEIGHT) {
      const first = this.#heldBack.shift();
      if (!first) break;
      this.#admit(first.inputs, first.weight);
    }
    return this.#chatWeight - before >= 2 * MOST_CHAT_WEIGHT;
  }

  takeBatch(): Input[] {
    const inputs = this.#next;
    this.#next = [];
    this.#chatWeight = 0;
    return inputs;
  }

  takeAll(): Input[] {
    return [...this.takeBatch(), ...this.#heldBack.splice(0).flatMap(({ inputs }) => inputs)];
  }

  #admit(inputs: readonly Input[], weight: number): void {
    for (const input of inputs) this.#next.push(input);
    this.#chatWeight += weight;
  }
}
