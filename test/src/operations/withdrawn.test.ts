import { describe, expect, test, vi } from "vitest";
import { AGENTS, node, start } from "../oauth/oauth-server.ts";
import { tokenOf } from "../server/test-server.ts";

const NEWS = "the launch moves to Friday";
const { juno: _juno, ...WITHOUT_JUNO } = AGENTS;

const toolCall = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "check_in", arguments: { wait: 20 } } };
const POLLS = {
  inbox: ["/v1/inbox?wait=20", {}],
  checkIn: ["/v1/check-in", { method: "POST", body: '{"wait": 20}' }],
  mcp: ["/mcp", { method: "POST", body: JSON.stringify(toolCall) }],
};

describe.each(["leader", "standby"])("a caller that is waiting at the %s", (where) => {
  async function team() {
    const leader = await start();
    const asked =
      where === "leader"
        ? leader
        : await node({ ...leader.entries, http: { ...leader.entries.http, port: 0 } }, leader.disk);
    const lead = leader.as("lead");
    /** Resolves once the call is waiting. */
    async function poll(way: string, agent: string, token: string) {
      const [path, init] = POLLS[way];
      const answer = asked.call(path, { ...init, headers: { authorization: `Bearer ${token}` } });
      const seen = async () => (await lead.roster()).agents.find(({ handle }) => handle === agent).lastSeen;
      await vi.waitFor(async () => expect(await seen()).not.toBeNull(), { timeout: 10_000 });
      return { answer };
    }
    const reload = (changes) => Promise.all([...new Set([leader, asked])].map((each) => each.reload(changes)));
    return { leader, lead, poll, reload };
  }

  test("gets its mail while its grant holds", async () => {
    const { leader, lead, poll } = await team();
    const { answer } = await poll("mcp", "sage", (await leader.signedIn()).access_token);
    await lead.post({ text: NEWS, to: ["sage"] });
    expect((await answer).text).toContain(NEWS);
  });

  test("gets no mail after its grant is revoked", async () => {
    const { leader, lead, poll } = await team();
    const { answer } = await poll("mcp", "sage", (await leader.signedIn()).access_token);
    await lead.revokeGrant({ id: "G1" });
    await lead.post({ text: NEWS, to: ["sage"] });
    expect((await answer).body.result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/^Your access ended/) }],
    });
  });

  test.each(Object.keys(POLLS))("gets no mail by %s after its token is changed", async (way) => {
    const { lead, poll, reload } = await team();
    const { answer } = await poll(way, "juno", tokenOf("juno"));
    await reload({ agents: { ...AGENTS, juno: { owner: "lead", token: tokenOf("renewed") } } });
    await lead.post({ text: NEWS, to: ["juno"] });
    const { text } = await answer;
    expect(text).toContain("Your access ended");
    expect(text).not.toContain(NEWS);
  });

  test.each(Object.keys(POLLS))("is refused by %s as soon as the leader's config drops it", async (way) => {
    const { leader, poll } = await team();
    const { answer } = await poll(way, "juno", tokenOf("juno"));
    await leader.reload({ agents: WITHOUT_JUNO });
    expect((await answer).text).toMatch(/Your access ended|no longer on the roster/);
  });
});
