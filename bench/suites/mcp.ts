import assert from "node:assert/strict";
import { freePort } from "../../test/fakes/free-port.ts";
import { tokenOf } from "../../test/process/harness.ts";
import { startChild } from "../baselines/child.ts";
import { call } from "../harness/http.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atLeast, perSecond, type Row, times } from "../harness/report.ts";
import { median, ratio } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { inParallel, interleaved, many, rateOf } from "../harness/timing.ts";
import type { Draft } from "../inputs/team.ts";

async function callTool(port: number, path: string, name: string, { from, text }: Draft): Promise<void> {
  const headers = {
    authorization: `Bearer ${tokenOf(from)}`,
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": "2025-06-18",
  };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: { text } } });
  const answer = await call(port, path, { headers, body });
  // An event stream has the same JSON behind a label.
  const { result } = JSON.parse(answer.text.slice(answer.text.indexOf("{")));
  assert(result?.content && !result.isError, answer.text);
}

/** 32 clients send the same requests to `post`, which makes a task of each, and to a tool that only echoes. */
export async function mcp(run: SuiteRun): Promise<Row[]> {
  const count = run.size(3000);
  const echoPort = await freePort();
  await startChild(run, "./echo-server.ts", echoPort);
  const referee = await RefereeProcess.start(run);
  const rateAt = (port: number, path: string, tool: string): Promise<number> => {
    const drafts = many(count, () => run.work.handoff());
    return rateOf(count, () => inParallel(drafts, (draft) => callTool(port, path, tool, draft)));
  };
  const { echo, tuned, post } = await interleaved(run.rounds, {
    echo: () => rateAt(echoPort, "/mcp", "echo"),
    tuned: () => rateAt(echoPort, "/tuned", "echo"),
    post: () => rateAt(referee.deployment.port, "/mcp", "post"),
  });
  await referee.expectOpenTasks(count * (run.rounds + 1));
  const lead = ratio(post, tuned);
  return [
    { work: "An echo tool on the MCP SDK, as documented", figure: perSecond(median(echo)) },
    { work: "The same, with the SDK's quickest options", figure: perSecond(median(tuned)) },
    {
      work: "`post` over MCP, 32 clients",
      figure: `${perSecond(median(post))}, ${times(ratio(post, echo))} the echo tool, ${times(lead)} its quickest form`,
      ...atLeast(lead, 0.9, times),
    },
  ];
}
