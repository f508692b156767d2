import fc from "fast-check";
import { recordSent, recordUndeliveredPage } from "../../protocols/delivery/send-results.ts";
import { markRead } from "../../protocols/messages/read-receipts.ts";
import { recordHeartbeat } from "../../protocols/standups/standup.ts";
import { bell, given, handoff, instant, type Scenario, sos, standup, token } from "./scenario.ts";

const AGENTS = ["kit", "moss", "wren"];
const OWNERS = ["ann", "bob", "cat"];
const TAGS =
  "HANDLING HANDLING HANDLING DONE DONE BLOCKED DECLINE RELEASE CANCEL REOPEN RESOLVED REPORT PROPOSAL DISAGREE DISAGREE AGREE DECISION ESCALATE AWAY".split(
    " ",
  );
const KINDS =
  "handoff handoff handoff tag tag tag tag tag tag standup sos talk status command command read outage restart unpaged".split(
    " ",
  );

/** Steps of a team's day, whose titles, issues and reasons come from `words`. */
export function traffic(words: fc.Arbitrary<string>, steps: number) {
  const step = fc.record({
    kind: fc.constantFrom(...KINDS),
    gap: fc.constantFrom(0, 1, 3, 10, 10, 40, 200, 200, 900, 5000),
    via: fc.constantFrom("chat", "chat", "chat", "edit", "reply", "api", "thread"),
    words,
    more: words,
    dice: fc.array(fc.noBias(fc.nat(999)), { minLength: 6, maxLength: 6 }),
  });
  return fc.noShrink(fc.noBias(fc.array(step, { minLength: steps, maxLength: steps })));
}

type Step = ReturnType<typeof traffic> extends fc.Arbitrary<(infer S)[]> ? S : never;

const pick = <T>(items: readonly T[], die = 0) => items[die % items.length] as T;

function textOf(day: Scenario, { kind, words, more, dice: [, a = 0, b = 0, c = 0] }: Step) {
  const latest = (series: string) => `${series}${Math.max(1, day.records.lastNumber(series) - (b % 3))}`;
  const [task, incident, peer] = [latest("T"), latest("I"), pick(AGENTS, c)];
  const extra = pick(["Deadline: in 20 minutes", `Deadline: ${more}`, "Review: required", `Context: ${more}`], c);
  const texts: Record<string, string> = {
    handoff: handoff(
      pick([...AGENTS, "all", "moss @wren", "nobody"], a),
      words,
      pick(["P1", "P2", "P2", "P3", "P4"], b),
      extra,
    ),
    tag: `[${pick(TAGS, a)}: ${pick([words, words, task, `${task} ${words}`], c)}]${pick(["", "", `\n- Evidence: ${more}`, `\n- Authority: yes\n- Decision needed: ${more}`], b)}`,
    standup: standup(pick(["pass", "fail", "pending"], a)).replace("indexing", () => words),
    sos: sos(words),
    talk: pick(["ok", "…", `@${peer} ${words}`, "- Priority: P1"], a),
    status: `@${peer} STATUS?`,
    command: `/${pick([`ack ${incident}`, `resolve ${incident} ${words}`, `snooze ${incident} ${pick(["9m", words], c)}`, `assign ${task} ${pick([peer, words], b)}`, `priority ${task} P${1 + (c % 4)}`, `done ${task} ${words}`, `cancel ${task}`, "pause", `pause ${peer}`, "resume", "resume", "board", "help", `why ${task}`, `why ${incident}`, `why ${peer}`, `why ${words}`], a)}`,
  };
  return texts[kind] as string;
}

/** Plays the steps, calling `check` after each, and then lets every clock run out. */
export function play(steps: readonly Step[], check: (day: Scenario) => void = () => {}) {
  const day = given({
    slack: true,
    mirror: "work",
    standups: { every: "1h", activeHours: "09:00-15:00" },
    kit: { ...token("kit"), ...bell({ perHour: 5 }), maxReplies: 2 },
    moss: bell(),
    wren: { ...token("wren"), reportOnly: (steps[0]?.dice[0] ?? 0) % 3 === 0 },
    bob: { quietHours: "10:00-12:00" },
    rules: { loopMessages: 3 },
  });
  let now = instant("09:01");
  const said: { id: string; from: string }[] = [];
  for (const [i, step] of steps.entries()) {
    const { kind, via, words, dice } = step;
    now += step.gap * 1000;
    const from = pick(kind === "command" ? OWNERS : [...AGENTS, ...AGENTS, "ann", "visitor"], dice[0]);
    const earlier = said.at(-1 - ((dice[4] ?? 0) % 3));
    const text = textOf(day, step);
    if (kind === "read") {
      day.do(now, (ctx) =>
        markRead(
          ctx,
          "kit",
          ctx.records.inbox.list("kit", 3).map(({ message }) => message),
        ),
      );
      day.do(now, (ctx) => recordHeartbeat(ctx, "wren", { current: words }));
    } else if (kind === "outage") {
      day.outage(now);
      now += 90_000;
      day.caughtUp(now);
    } else if (kind === "restart") {
      day.restart(now).caughtUp(now);
    } else if (kind === "unpaged") {
      const page = day.sends.findLast((send) => send.kind === "page");
      const [owner = "ann"] = page?.to ?? [];
      if (page)
        day.do(now, (ctx) =>
          recordUndeliveredPage(ctx, {
            owner,
            incidents: page.about,
            about: page.about,
            text: page.text,
            buttons: [],
            reason: words,
          }),
        );
      if (page) day.do(now, (ctx) => recordSent(ctx, { kind: "page", to: page.to, about: page.about }));
    } else if (via === "api" || via === "thread") {
      day.post(now, from, text, via === "thread" ? { thread: pick(["plans", words], dice[5]), to: AGENTS } : {});
    } else if (via === "edit" && earlier) {
      day.say(now, earlier.from, text, { id: earlier.id });
    } else {
      said.push({ id: `m${i}`, from });
      day.say(now, from, text, { id: `m${i}`, replyTo: via === "reply" ? earlier?.id : undefined });
    }
    check(day);
  }
  return day.until(now + 26 * 3_600_000);
}
