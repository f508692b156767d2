import { expect, test } from "vitest";
import { TOOLS } from "../../../src/mcp/tools.ts";
import { refusal, startTestServer, tokenOf } from "../server/test-server.ts";

test("a wait ends with the verdict, for the agent and for a peer, and MCP shows it", async () => {
  const { juno, atlas, lead } = await startTestServer();
  const asked = await juno.askApproval({ text: `send *all* mail with ${tokenOf("juno")}` });
  expect(asked).toMatchObject({ id: "I1", verdict: "pending", by: null, reason: null });
  expect(asked.text).toContain("send *all* mail");
  expect(asked.text).not.toContain(tokenOf("juno"));
  const waits = [juno, atlas].map((client) => client.approval({ id: "I1", wait: 60 }));
  expect(await refusal(lead.resolve({ id: "I1", ruling: "yes" }))).toMatchObject({ status: 409 });
  await lead.acknowledge({ id: "I1" });
  expect(await atlas.approval({ id: "I1" })).toMatchObject({ verdict: "pending" });
  await lead.command({ command: "/deny I1 not today" });
  for (const wait of waits) expect(await wait).toMatchObject({ verdict: "denied", by: "lead", reason: "not today" });
  expect(await atlas.ruling({ id: "R1" })).toMatchObject({ by: "lead", text: "I1 is denied: not today" });
  const lines = await TOOLS.get("look_up").run((name, input) => atlas[name](input), { id: "I1" }, undefined);
  expect(lines).toEqual([expect.stringMatching(/^I1 approval denied /)]);
});

test("an owner's question through the API is answered in the owner's inbox", async () => {
  const { juno, lead } = await startTestServer();
  await juno.askApproval({ text: "refund the order" });
  await lead.command({ command: "/ask I1 which order?" });
  const [question] = (await juno.inbox()).messages;
  expect(question).toMatchObject({ role: "owner", text: expect.stringContaining("which order?") });
  await juno.post({ text: "Order 1182", replyTo: question.id });
  expect((await lead.inbox()).messages.map(({ text }) => text)).toContainEqual(expect.stringMatching(/I1.*Order 1182/));
});

test("bad requests are refused with their cause", async () => {
  const { juno, lead } = await startTestServer();
  await juno.post({ text: "[ESCALATE: which index]" });
  expect(await refusal(juno.askApproval({ text: " " }))).toMatchObject({ status: 400 });
  expect(await refusal(juno.askApproval({ text: "x".repeat(1001) }))).toMatchObject({ status: 413 });
  expect(await refusal(lead.askApproval({ text: "a holiday" }))).toMatchObject({ status: 403 });
  expect(await refusal(juno.approval({ id: "I1", wait: 60 }))).toMatchObject({ status: 404 });
  expect((await refusal(lead.command({ command: "/aprove I1" }))).message).toContain("Did you mean /approve I1?");
});
