import { describe, expect, test } from "vitest";
import { until } from "../process/harness.ts";
import { createHome } from "./home.ts";
import { startModel } from "./model.ts";
import { skipRuntimes } from "./programs.ts";
import { startTeam } from "./team.ts";

const [QUESTION, ANSWER] = ["What is the capital of Peru?", "It is Lima."];
const script = ({ text }) => (text.includes(QUESTION) ? ANSWER : "No question came.");

describe.skipIf(skipRuntimes)("with the scripted model", () => {
  test.for([
    ["claude", ["-p", QUESTION]],
    ["codex", ["exec", "--skip-git-repo-check", QUESTION]],
    ["openclaw", ["agent", "--local", "--agent", "main", "--message", QUESTION]],
  ] as const)("%s completes a turn", async ([program, args], context) => {
    const home = await createHome(context, await startModel(context, script), [program]);
    expect(await home.run(program, [...args])).toMatchObject({ code: 0, stdout: expect.stringContaining(ANSWER) });
  });

  test.for(["claude-agent-acp", "codex-acp"] as const)("%s completes a turn", async (program, context) => {
    const home = await createHome(context, await startModel(context, script), [program]);
    const agent = home.spawn(program, []);
    const received = () =>
      agent.stdout
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    async function request(method: string, params: object) {
      agent.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
      const answer = await until(() => received().find(({ id }) => id === method));
      expect(answer.error).toBeUndefined();
      return answer.result;
    }
    await request("initialize", { protocolVersion: 1, clientCapabilities: {} });
    const { sessionId } = await request("session/new", { cwd: home.project, mcpServers: [] });
    const end = await request("session/prompt", { sessionId, prompt: [{ type: "text", text: QUESTION }] });
    const chunks = received().filter(({ params }) => params?.update?.sessionUpdate === "agent_message_chunk");
    expect(end).toMatchObject({ stopReason: "end_turn" });
    expect(chunks.map(({ params }) => params.update.content.text).join("")).toContain(ANSWER);
  });

  test("the test team's owner gets pages", async (context) => {
    const { deployment, pages } = await startTeam(context);
    await deployment.post("juno", "SOS: the database is down");
    expect(await until(() => pages()[0])).toMatchObject({ text: expect.stringContaining("the database is down") });
  });
});
