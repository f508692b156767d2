import { vi } from "vitest";
import { receiveEvent } from "../../../protocols/messages/chat-events.ts";
import { start } from "../oauth/oauth-server.ts";
import { handoff, tokenOf } from "../server/test-server.ts";

/** Every private text holds a word that starts with this. The rest of the word says where it was written. */
export const MARKER = /zq[a-z]+/g;

const agent = (handle: string) => ({ owner: "lead", token: tokenOf(handle) });
const AGENTS = {
  juno: agent("juno"),
  atlas: agent("atlas"),
  vega: agent("vega"),
  sage: { owner: "lead", hosted: true },
};

/**
 * A team in which juno and atlas have done all that can be done in private, and vega and the hosted sage have no part
 * in any of it. `gone` was a member of the thread, and has been removed. `revoked` is an ended grant of juno's.
 */
export async function teamWithSecrets() {
  const server = await start({
    agents: { ...AGENTS, gone: agent("gone") },
    rooms: { work: {}, humans: { mirror: "work" } },
    limits: { postsPerMinute: 1_000_000 },
    rules: { settle: "0s" },
  });
  const [juno, atlas, vega, lead] = ["juno", "atlas", "vega", "lead"].map(server.as);
  const thread = "zqname";

  // Public work, which the thread later speaks of.
  await vega.post({ text: handoff("atlas", "a public job") });
  await lead.post({ text: handoff("atlas", "another public job") });

  await juno.post({ text: "zqentry, and do not tell vega or @sage or @all", to: ["atlas", "gone"], thread });
  await juno.post({ text: "@vega must not hear of zqmention", thread });
  await juno.post({ text: `${handoff("atlas", "zqtitle")}\n- Context: zqcontext\n- Deadline: zqdeadline`, thread });
  await juno.post({ text: "HANDOFF:\n- Task: zqoffer for anybody", thread });
  await juno.post({ text: handoff("atlas", "zqfinished chore"), thread });
  await atlas.post({ text: "[DONE: T5 zqoutcome]\n[BLOCKED: T3 zqblocker]\n[BLOCKED: T2 zqpublicblocker]", thread });
  await atlas.post({ text: "[HANDLING: T1] zqaside\n[REPORT: zqreport]\n[STATUS: zqstatus] @vega", thread });
  await juno.post({ text: "[SOS: zqalarm]", thread });
  await juno.post({ text: "[ESCALATE: zqissue, which vega must not hear of]", thread });
  await lead.resolve({ id: "I2", ruling: "zqruling" });
  await juno.post({ text: "[PROPOSAL: zqproposal]", thread });
  await atlas.post({ text: "[DISAGREE: zqobjection]\n- Authority: yes", thread });
  await juno.post({ text: "zqlastword", thread, next: "owner" });
  await lead.post({ text: "zqownersword", thread });
  await lead.post({ text: "[DECISION: zqdecision]", thread });
  await atlas.post({ text: "zqagain", thread, next: "owner" });
  // A public escalation of a private task names that task.
  await atlas.post({ text: "[ESCALATE: T3 is stuck, says vega]" });

  await server.engine.reload(withChatAccount(server.engine.config, "juno"));
  for (const text of ["zqdirect, and do not tell vega", handoff("atlas", "zqdirecttask"), "[SOS: zqdirectalarm]"]) {
    const place = { direct: true, address: {} };
    const event = { type: "message", ref: text, place, sender: { account: "1", name: "juno", bot: true }, text };
    await server.engine.decide((ctx) => receiveEvent(ctx, "chat", { ...event, at: ctx.now }));
    await vi.waitUntil(() => server.engine.read(({ records }) => records.messages.size === 0), { timeout: 10_000 });
  }

  for (const path of ["deleted.md", "again.md"]) {
    await juno.putNote({ path, text: "zqdeleted, first" });
    await juno.putNote({ path, text: "zqdeleted, second" });
    await juno.deleteNote({ path });
  }
  await juno.putNote({ path: "again.md", text: "a new note" });

  const revoked = (await server.signedIn("juno")).access_token;
  await lead.revokeGrant({ id: "G1" });
  const hosted = (await server.signedIn("sage")).access_token;
  await server.reload({ agents: AGENTS });
  const issued = await server.engine.read(({ records }) =>
    Object.fromEntries([..."MTIRD"].map((series) => [series, records.lastNumber(series)])),
  );
  const ids = (series: string) => Array.from({ length: issued[series] }, (_, i) => `${series}${i + 1}`);
  return { server, thread, ids, tokens: { revoked, hosted } };
}

function withChatAccount(config, handle: string) {
  const agents = new Map(config.team.agents);
  agents.set(handle, { ...agents.get(handle), accounts: { chat: "1" } });
  return { ...config, team: { ...config.team, agents } };
}
