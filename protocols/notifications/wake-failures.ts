import { standInFor } from "../context/cover-chain.ts";
import { OUTPUT_LABEL, quote, signText, truncate } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { maskSecrets } from "../core/secrets.ts";
import { type Handle, mirrorRooms } from "../core/team.ts";
import { mention } from "../core/text.ts";
import type { WakeState } from "../records/wake-state.ts";
import { HOUR } from "../time/duration.ts";
import { writeToInboxes } from "./inbox.ts";
import { postToMirror, tryCooldown } from "./mirror.ts";

const SHOWN_OUTPUT = 200;

/** Why a wake failed, and the end of its error output, with secrets masked. */
export function failureText(
  { reason, output = "" }: { readonly reason: string; readonly output?: string | undefined },
  secrets: readonly string[],
): string {
  // Masked before it is cut, since half a secret is not recognised.
  const whole = [...maskSecrets(output, secrets).replace(/\s+/g, " ").trim()];
  const end = (whole.length > SHOWN_OUTPUT ? "…" : "") + whole.slice(-SHOWN_OUTPUT).join("");
  const why = truncate(maskSecrets(reason, secrets), 300);
  return end ? `${why} ${OUTPUT_LABEL} ${quote(end, 2 * SHOWN_OUTPUT + 1)}` : why;
}

const lineOf = (agent: Handle, { count, text }: NonNullable<WakeState["failure"]>): string =>
  `${agent}'s wake ${count > 1 ? `failed ${count} times in a row` : "needs attention"}. ${text}`;

/** A line for each agent whose wake needs a person. It stays until a wake of that agent succeeds. */
export function failingWakeLines({ team, records }: Pick<RuleContext, "team" | "records">): string[] {
  if (records.wakeStates.size === 0) return [];
  return [...team.agents.values()].flatMap(({ handle, wakesPerHour }) => {
    const { failure, runningSince, answered } = records.wakeStates.getOpen(handle) ?? {};
    // A wake that is still running has worked, once its agent has made contact.
    const isWorking = runningSince !== undefined && answered && failure?.count !== 0;
    return failure?.shown && !isWorking && wakesPerHour !== undefined ? [lineOf(handle, failure)] : [];
  });
}

/** Shows a wake failure on the board. The mirror and the agent's owner are told once, until a wake succeeds. */
export function reportWakeFailure(
  ctx: RuleContext,
  state: WakeState,
  failure: NonNullable<WakeState["failure"]>,
): void {
  const { records, team } = ctx;
  records.wakeStates.put({ ...state, failure: { ...failure, shown: true } });
  records.boardStale = "pressing";
  const agent = team.agents.get(state.id);
  const owner = agent && standInFor(ctx, agent.owner);
  if (failure.shown || !owner || !tryCooldown(ctx, `wake-failure ${state.id}`, HOUR)) return;
  const text = lineOf(state.id, failure);
  writeToInboxes(ctx, { to: [owner], about: [], text });
  postToMirror(ctx, "decisions", () => ({ text: [text], about: [] }));
  const room = team.rooms.get(team.defaultRoom);
  if (mirrorRooms(team).length > 0 || !room) return;
  const route = { via: "room", room: room.name, platforms: room.platforms } as const;
  ctx.send({ kind: "notice", to: [owner], about: [], text: signText([mention(owner), " ", text]), route });
}
