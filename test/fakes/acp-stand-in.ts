import { fileURLToPath } from "node:url";
import type { TestContext } from "vitest";
import { listen, sendJson } from "./loopback.ts";

/** What the agent does next, in this order. After a `tool`, the next step gets the answer to its permission request. */
type Step = { say?: string; tool?: object; options?: string[]; exit?: number; fail?: string; stop?: string };
type Script = (event: { text?: string; answer?: string }) => Step | Promise<Step>;

const PROGRAM = fileURLToPath(new URL("./acp-agent.mjs", import.meta.url));

/** The test's side of the stand-in agent. Run `command`, and assign to `script` to say what each step does. */
export async function startStandIn({ onTestFinished }: Pick<TestContext, "onTestFinished">, script: Script) {
  const { url, close } = await listen(async (_request, response, text) => {
    const event = JSON.parse(text);
    if (event.type === "session") standIn.sessions.push(event);
    if (event.type === "mode") standIn.modes.push(event.mode);
    if (event.type === "prompt") standIn.prompts.push(event.text);
    if (event.answer) standIn.answers.push(event.answer);
    sendJson(response, 200, event.type === "prompt" || event.type === "step" ? await standIn.script(event) : {});
  });
  onTestFinished(close);
  const standIn = {
    command: [process.execPath, PROGRAM, url],
    script,
    sessions: [] as { sessionId: string; cwd: string; meta?: object; pids: number[]; env: Record<string, string> }[],
    modes: [] as string[],
    prompts: [] as string[],
    answers: [] as string[],
  };
  return standIn;
}
