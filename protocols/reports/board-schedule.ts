import { signText } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { mirrorRooms } from "../core/team.ts";
import { toPlainText } from "../core/text.ts";
import type { Board } from "../records/report-state.ts";
import { nextMidnight } from "../time/calendar.ts";
import { SECOND } from "../time/duration.ts";
import { drawBoard } from "./board.ts";

/** The shortest wait between two edits of the board. It doubles while changes keep coming. */
const FIRST_REST = 2 * SECOND;
/** The longest wait before the board shows something that needs a person. */
const PRESSING_REST = 10 * SECOND;

/** Sets the board to be drawn again soon, if what it shows may have changed. */
export function scheduleBoard({ records, team, now }: RuleContext): void {
  const stale = records.boardStale;
  if (!stale) return;
  records.boardStale = undefined;
  const board = records.board.getOpen("team") ?? { id: "team" };
  const { at = now, rest = 0 } = board.drawn ?? {};
  const redrawAt = Math.max(now, at + (stale === "pressing" ? Math.min(rest, PRESSING_REST) : rest));
  const sooner = board.redrawAt === undefined || redrawAt < board.redrawAt;
  if (sooner && mirrorRooms(team).length > 0) records.board.put({ ...board, redrawAt });
}

export function redrawBoard(ctx: RuleContext, { drawn }: Board): void {
  const { records, team, now } = ctx;
  const text = drawBoard(ctx);
  const words = toPlainText(text);
  const changed = words !== drawn?.text;
  const { boardEvery } = team.rules;
  // The wait is reset once the board has had no change for a whole `boardEvery` after it.
  const busy = drawn !== undefined && now - drawn.at < drawn.rest + boardEvery;
  const rest = Math.min(busy ? 2 * drawn.rest : FIRST_REST, boardEvery);
  // The board must be redrawn when an absence ends, and at midnight, since today's times are shown without a date.
  const returns = [...team.agents.keys()]
    .map((handle) => ctx.presenceOf(handle).away?.until ?? now)
    .filter((at) => at > now);
  records.board.put({
    id: "team",
    drawn: { at: now, text: words, rest },
    redrawAt: Math.min(nextMidnight(team.timezone, now), ...returns),
  });
  if (!changed) return;
  for (const { name } of mirrorRooms(team)) {
    ctx.send({ kind: "board", to: [], about: [], text: signText(text), route: { via: "board", room: name } });
  }
}
