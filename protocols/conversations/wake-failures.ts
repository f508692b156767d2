import type { Desk } from "../desk.ts";
import { mirror, rationed } from "../mirror/mirror.ts";
import { mask } from "../secrets.ts";
import { type Handle, mirrorRooms } from "../team.ts";
import { mention } from "../text.ts";
import { HOUR } from "../time/duration.ts";
import { OUTPUT_LABEL } from "../visibility/readers.ts";
import { clipped, quoted, signed } from "../words.ts";
import type { Bell } from "./mail.ts";
import { write } from "./postbox.ts";

const SHOWN_OUTPUT = 200;

/** Why a wake failed, and the end of its error output, with secrets masked. */
export function failureText(
  { reason, output = "" }: { readonly reason: string; readonly output?: string | undefined },
  secrets: readonly string[],
): string {
  // Masked before it is cut, since half a secret is not recognised.
  const whole = [...mask(output, secrets).replace(/\s+/g, " ").trim()];
  const end = (whole.length > SHOWN_OUTPUT ? "…" : "") + whole.slice(-SHOWN_OUTPUT).join("");
  const why = clipped(mask(reason, secrets), 300);
  return end ? `${why} ${OUTPUT_LABEL} ${quoted(end, 2 * SHOWN_OUTPUT + 1)}` : why;
}

const lineOf = (agent: Handle, { count, text }: NonNullable<Bell["failure"]>): string =>
  `${agent}'s wake ${count > 1 ? `failed ${count} times in a row` : "needs attention"}. ${text}`;

/** A line for each agent whose wake needs a person. It stays until a wake of that agent succeeds. */
export function failingWakes({ team, records }: Pick<Desk, "team" | "records">): string[] {
  return [...team.agents.values()].flatMap(({ handle, wakesPerHour }) => {
    const failure = records.bells.open(handle)?.failure;
    return failure?.shown && wakesPerHour !== undefined ? [lineOf(handle, failure)] : [];
  });
}

/** Puts the bell's failure on the board. The mirror and the agent's owner hear of it once, until a wake succeeds. */
export function showFailure(desk: Desk, bell: Bell, failure: NonNullable<Bell["failure"]>): void {
  const { records, team } = desk;
  records.bells.put({ ...bell, failure: { ...failure, shown: true } });
  records.boardStale = "pressing";
  const owner = team.agents.get(bell.id)?.owner;
  if (failure.shown || !owner || !rationed(desk, `wake-failure ${bell.id}`, HOUR)) return;
  const text = lineOf(bell.id, failure);
  write(desk, { to: [owner], about: [], text });
  mirror(desk, "decisions", () => ({ text: [text], about: [] }));
  const room = team.rooms.get(team.defaultRoom);
  if (mirrorRooms(team).length > 0 || !room) return;
  const route = { via: "room", room: room.name, platforms: room.platforms } as const;
  desk.send({ kind: "notice", to: [owner], about: [], text: signed([mention(owner), " ", text]), route });
}
