import { expect, test } from "vitest";
import { TOOLS } from "../../../src/mcp/tools.ts";
import { OPERATIONS } from "../../../src/operations/catalogue.ts";
import { PATH_FIELD, ROUTES } from "../../../src/operations/routes.ts";
import { tokenOf } from "../server/test-server.ts";
import { OPERATION_CALLS, TOOL_CALLS } from "./calls.ts";
import { MARKER, teamWithSecrets } from "./secrets.ts";

const IN_THREAD =
  `zqagain zqalarm zqaside zqblocker zqcontext zqdeadline zqdecision zqentry zqfinished zqissue zqlastword
  zqmention zqname zqobjection zqoffer zqoutcome zqownersword zqproposal zqpublicblocker zqreport zqruling zqstatus
  zqtitle`.split(/\s+/);
const FOR_MEMBER = [...IN_THREAD, "zqdirecttask"].sort();
const FOR_OWNER = [...FOR_MEMBER, "zqdeleted", "zqdirect", "zqdirectalarm"].sort();

test("every operation and every tool has an entry, which agrees with the catalogue on who may call it", () => {
  const whoOf = (operations) => Object.fromEntries(Object.entries(operations).map(([name, { who }]) => [name, who]));
  expect(whoOf(OPERATION_CALLS)).toEqual(whoOf(OPERATIONS));
  expect(Object.keys(TOOL_CALLS).sort()).toEqual([...TOOLS.keys()].sort());
});

function overHttp(server, headers, name: string, input: object) {
  const [method, route] = ROUTES[name];
  const path = route.replace(PATH_FIELD, (_, field) => encodeURIComponent(input[field]));
  const rest = Object.entries(input).filter(([field, value]) => !route.includes(`:${field}`) && value !== undefined);
  return method === "GET" || method === "DELETE"
    ? server.call(`${path}?${new URLSearchParams(rest)}`, { method, headers })
    : server.call(path, { method, headers, body: JSON.stringify(Object.fromEntries(rest)) });
}

function overMcp(server, headers, name: string, input: object) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } });
  return server.call("/mcp", { method: "POST", headers, body });
}

/** Makes every call as one caller, and gives the marker words that it learnt, and the calls that turned it away. */
async function survey(way: "http" | "mcp", caller: string) {
  const { server, tokens, ...known } = await teamWithSecrets();
  const headers = { authorization: `Bearer ${tokens[caller] ?? tokenOf(caller)}` };
  const calls =
    way === "http"
      ? Object.entries(OPERATION_CALLS).map(([name, { inputs }]) => [name, inputs])
      : Object.entries(TOOL_CALLS);
  const send = way === "http" ? overHttp : overMcp;
  const learnt = new Map<string, string>();
  const refused = { unknown: new Set<string>(), notOwner: new Set<string>() };
  // The second round reads whatever the caller's own changes have drawn out.
  const reads = calls.slice(
    0,
    calls.findIndex(([name]) => name === "heartbeat" || name === "read"),
  );
  for (const [round, some] of [calls, reads].entries()) {
    const issued = await server.engine.read(({ records }) => ["T", "I"].map((series) => records.lastNumber(series)));
    const latest = (series: string) =>
      Array.from({ length: issued["TI".indexOf(series)] ?? 0 }, (_, i) => `${series}${i + 1}`);
    const ids = (series: string) => (round > 0 && "TI".includes(series) ? latest(series) : known.ids(series));
    for (const [name, inputs] of some) {
      const asked = inputs({ ...known, ids });
      const answers = await Promise.all(asked.map((input) => send(server, headers, name, input)));
      for (const [i, { status, text }] of answers.entries()) {
        const call = `${name} ${JSON.stringify(asked[i])}`;
        expect({ call, broken: status >= 500 || status === 400 }).toEqual({ call, broken: false });
        if (status === 401) refused.unknown.add(name);
        if (text.includes("Only an owner can do that")) refused.notOwner.add(name);
        // A refusal may repeat what the caller itself typed.
        for (const word of text.match(MARKER) ?? []) if (!call.includes(word)) learnt.set(word, `${call}: ${text}`);
      }
    }
  }
  for (const path of ["/metrics", "/readyz"])
    for (const word of (await server.call(path, { headers })).text.match(MARKER) ?? []) learnt.set(word, path);
  return { learnt, unknown: [...refused.unknown], notOwner: [...refused.notOwner] };
}

/** A view may cut a word short, and a random token may look like one. */
const wholeWords = (learnt) => FOR_OWNER.filter((word) => learnt.has(word));

const OWNERS_ONLY = Object.keys(OPERATION_CALLS).filter((name) => OPERATION_CALLS[name].who === "owner");

test.for(["http", "mcp"] as const)("over %s, an owner reads every private word", async (way) => {
  const { learnt, unknown, notOwner } = await survey(way, "lead");
  expect({ words: wholeWords(learnt), unknown, notOwner }).toEqual({
    words: FOR_OWNER,
    unknown: [],
    notOwner: [],
  });
});

test.for(["http", "mcp"] as const)("over %s, a member reads its thread and its own task, and no more", async (way) => {
  const { learnt, unknown, notOwner } = await survey(way, "atlas");
  expect({ words: wholeWords(learnt), unknown, notOwner }).toEqual({
    words: FOR_MEMBER,
    unknown: [],
    notOwner: way === "http" ? OWNERS_ONLY : [],
  });
});

test.for([
  ["http", "vega"],
  ["mcp", "vega"],
  ["mcp", "hosted"],
] as const)("over %s, the non-member %s reads no private word", async ([way, caller]) => {
  const { learnt, unknown, notOwner } = await survey(way, caller);
  expect({ leaks: Object.fromEntries(learnt), unknown, notOwner }).toEqual({
    leaks: {},
    unknown: [],
    notOwner: way === "http" ? OWNERS_ONLY : [],
  });
});

test("a removed agent, a revoked grant and a caller with no token are refused everything", async () => {
  const { server, tokens, ...known } = await teamWithSecrets();
  const callers = { removed: tokenOf("gone"), revoked: tokens.revoked, hosted: tokens.hosted, anonymous: undefined };
  for (const [caller, token] of Object.entries(callers)) {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    // A hosted assistant's token is good only at /mcp.
    const tools = caller === "hosted" ? [] : Object.entries(TOOL_CALLS);
    const calls = [
      ...Object.entries(OPERATION_CALLS).map(([name, { inputs }]) => [overHttp, name, inputs]),
      ...tools.map(([name, inputs]) => [overMcp, name, inputs]),
    ];
    for (const [send, name, inputs] of calls) {
      const { status, text } = await send(server, headers, name, inputs(known)[0]);
      expect({ caller, name, status, leaks: text.match(MARKER) }).toEqual({ caller, name, status: 401, leaks: null });
    }
  }
});
