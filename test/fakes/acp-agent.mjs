// A stand-in ACP agent on the real SDK. It has no model: for each step of a turn, it asks the test at the URL in its
// first argument. test/fakes/acp-stand-in.ts is the other side.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { Readable, Writable } from "node:stream";
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk/unstable";

const tell = async (event, signal) =>
  (await fetch(process.argv[2], { method: "POST", body: JSON.stringify(event), signal })).json();

const modes = { currentModeId: "auto", availableModes: ["auto", "default"].map((id) => ({ id, name: id })) };
const OPTIONS = ["allow_always", "allow_once", "reject_always", "reject_once"];
// A child that only the end of the whole process group will stop.
const child = spawn("sleep", ["600"], { stdio: "ignore" });
let turn = new AbortController();

async function open(sessionId, { cwd, _meta }) {
  await tell({ type: "session", sessionId, cwd, meta: _meta, pids: [process.pid, child.pid], env: process.env });
  return { sessionId, modes };
}

async function prompt({ params: { sessionId, prompt }, client }) {
  turn = new AbortController();
  const update = (update) => client.notify("session/update", { sessionId, update });
  for (let event = { type: "prompt", text: prompt[0].text }; ; ) {
    const step = await tell(event, turn.signal).catch(() => ({ stop: "cancelled" }));
    event = { type: "step" };
    for (const text of step.say?.match(/.{1,9}/gs) ?? [])
      await update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
    if (step.tool) {
      const toolCallId = randomUUID();
      await update({ sessionUpdate: "tool_call", toolCallId, ...step.tool });
      const options = (step.options ?? OPTIONS).map((kind) => ({ kind, name: kind, optionId: kind }));
      const { outcome } = await client.request("session/request_permission", {
        sessionId,
        toolCall: { toolCallId },
        options,
      });
      event.answer = outcome.optionId ?? outcome.outcome;
    }
    if (step.exit) process.exit(step.exit);
    if (step.fail) throw RequestError.internalError({ details: step.fail });
    if (step.stop) return { stopReason: step.stop, usage: { inputTokens: 100, outputTokens: 10, totalTokens: 110 } };
  }
}

agent({ name: "stand-in" })
  .onRequest("initialize", () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentCapabilities: { sessionCapabilities: { resume: {} } },
  }))
  .onRequest("session/new", ({ params }) => open(randomUUID(), params))
  .onRequest("session/resume", ({ params }) => open(params.sessionId, params))
  .onRequest("session/set_mode", ({ params }) => tell({ type: "mode", mode: params.modeId }))
  .onRequest("session/prompt", prompt)
  .onNotification("session/cancel", () => turn.abort())
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
