import type { Entry } from "./page-checks.ts";
import { SECOND } from "./random.ts";
import type { World } from "./world.ts";

/** Agents ask for approval, while any owner answers in right and wrong ways. */
export async function approvalTraffic({ random, team }: World, say, answerPage) {
  for (let left = random.between(1, 3); left > 0; left--) {
    await say(random.pick([...team.agents.values()]), { text: `[APPROVAL: refund order ${left}]` });
    await random.clock.sleep(random.between(0, 6 * SECOND));
    const id = `I${random.between(1, 3)}`;
    const text = random.pick([`/approve ${id}`, `/deny ${id} not now`, `/resolve ${id} yes`, `/ack ${id}`]);
    await say(random.pick([...team.owners.values()]), { text, typed: id });
    if (random.odds(0.5)) await answerPage();
  }
}

/** Each request ends at most once. Only the right owner's Approve makes that a yes, and no request outlasts its time. */
export function* approvalFaults(
  { team, platforms, timeline }: World,
  journal: readonly Entry[],
  commands: readonly string[],
) {
  const isCovered = commands.some((text) => text.startsWith("/cover"));
  for (const { subject: id, by: agent } of journal.filter(({ reason }) => reason === "incident.approval")) {
    const own = journal.filter(({ subject }) => subject === id);
    const [end, again] = own.filter(({ reason }) => reason === "incident.resolved");
    if (again) yield `${id} was settled twice`;
    const paged = own.find(({ reason }) => reason === "incident.paged");
    if (!end && paged && timeline.now > timeline.deadline(paged.elapsed, team.rules.approvalExpires + 30 * SECOND))
      yield `${id} never expired`;
    if (end?.by && end.by !== team.agents.get(agent).owner && !isCovered) yield `${id} was answered by ${end.by}`;
    const toldYes = platforms.some((each) => each.messages().some(({ text }) => text.includes(`${id} is approved`)));
    const isYes = end?.detail.startsWith("approved");
    if (toldYes && !isYes) yield `${id} was announced as approved, and is not`;
    if (isYes && !commands.includes(`/approve ${id}`)) yield `${id} was approved, though nobody said so`;
  }
}
