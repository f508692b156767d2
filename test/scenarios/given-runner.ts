import { toPlainText } from "../../protocols/core/text.ts";
import { drawBoard } from "../../protocols/reports/board.ts";
import { askPermission } from "../../protocols/runners/permissions.ts";
import { postPart } from "../../protocols/runners/replies.ts";
import { claimRunner, recordReport } from "../../protocols/runners/reports.ts";
import { beginTurn, endTurn } from "../../protocols/runners/turns.ts";
import { given, instant, token } from "./scenario.ts";

const quiet = { standups: false };

/** kit has a runner, which reports every 50 seconds while the clock is moved with `to`. */
export function givenRunner({ kit = {}, ...changes } = {}) {
  const day = given({
    kit: { ...token("kit"), telegram: undefined, ...kit },
    moss: { ...token("moss"), ...quiet },
    wren: quiet,
    ...changes,
  });
  let now = instant("09:00:02");
  let [process, number] = ["first", 0];
  const act = (rule, input) => day.do(++now, (ctx) => rule(ctx, "kit", { process, turn: number, ...input }));
  const kitRunner = {
    day,
    claim(id: string, replaces?: string) {
      const result = day.do(++now, (ctx) => claimRunner(ctx, "kit", { id, host: "laptop", pid: 7 }, replaces));
      if ("runner" in result) process = id;
      return result;
    },
    report: (report = {}) =>
      day.do(++now, (ctx) => recordReport(ctx, "kit", process, { running: !("fault" in report), ...report })),
    to(time: string, report = {}) {
      for (; now + 50_000 < instant(time); kitRunner.report(report)) now += 50_000;
      kitRunner.skipTo(time);
    },
    skipTo(time: string) {
      now = instant(time);
      day.until(now);
    },
    post: (from: string, text: string, draft = {}) => day.post(++now, from, text, draft),
    owner: (text: string) => day.post(++now, "ann", text),
    begin(input = {}) {
      const turn = act(beginTurn, { session: "s1", brief: "b1", ...input });
      number = turn?.number ?? number;
      return turn;
    },
    end: (text: string, end = "finished", input = {}) => act(endTurn, { end, text, tokens: 110, ...input }),
    part: (part: number, text: string) => act(postPart, { part, text }),
    ask: (request: string, text = "rm -r build") => act(askPermission, { request, text }),
    board: () => day.do(now, (ctx) => toPlainText(drawBoard(ctx))),
    unread: (handle = "kit") => day.inbox(handle).map(({ text }) => text),
    notes: () => day.records.runners.getOpen("kit").notes,
  };
  kitRunner.claim(process);
  return kitRunner;
}
