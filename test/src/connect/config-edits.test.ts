import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { readConfig } from "../../../src/config/load.ts";
import { AgentEntry } from "../../../src/connect/agent-entry.ts";

const folder = mkdtempSync(join(tmpdir(), "watchbill-edits-"));
afterAll(() => rmSync(folder, { recursive: true }));

const WAKE = { type: "command", command: ["/opt/my node/bin", 'it\'s "#1": {x}', "connected"] };
const OWNERS = "owners:\n  lead: {} # the boss\n";
const JSON_TEAM = { owners: { lead: {} }, agents: { juno: { owner: "lead" } } };

function entryOf(source: string, handle: string, edits = []) {
  const config = readConfig(source.replace("\ufeff", ""), join(folder, "watchbill.yaml"), { secrets: "optional" });
  return new AgentEntry(config, source, handle, edits);
}

function connect(source: string, handle = "scout", owner?: string) {
  const entry = entryOf(source, handle);
  entry.add(owner);
  entry.provideToken();
  entry.set("wake", WAKE, ["perHour"]);
  return entry;
}

function removed({ edits, handle, text }: AgentEntry, changed = text) {
  const entry = entryOf(changed, handle, JSON.parse(JSON.stringify(edits)));
  entry.undo();
  return entry.text;
}

const LAYOUTS = {
  "block YAML": `# Ours\nagents:\n  juno:\n    owner: lead # why\n    # domains: [x]\n\n# People\n${OWNERS}`,
  "four spaces and no last newline": "owners:\n    lead: {}\nagents:\n    juno:\n        owner: lead",
  "a list last": `${OWNERS}agents:\n  juno:\n    owner: lead\n    domains:\n      - a\n      - b # two\n`,
  "a block of text last": `${OWNERS}houseRules: |\n  Be kind.\n\n`,
  "no agents": OWNERS,
  "an empty section": `agents: # none yet\n${OWNERS}`,
  "empty braces": `agents: {}\n${OWNERS}`,
  "flow YAML": `${OWNERS}agents: { juno: { owner: lead }, } # one\n`,
  "an anchor on another agent": `${OWNERS}agents:\n  juno: &usual { owner: lead }\n  kit: *usual\n`,
  "the agent in flow style": `${OWNERS}agents:\n  Scout: { owner: lead } # ours\n`,
  "the agent with a merge": `${OWNERS}agents:\n  juno: &usual { owner: lead }\n  scout:\n    <<: *usual\n`,
  "the agent with a wake": `${OWNERS}agents:\n  scout:\n    wake:\n      type: none # for now\n      # later\n      checksInEvery: 1h\n    owner: lead\n`,
  "the agent with an empty token": `${OWNERS}agents:\n  scout:\n    token:\n    owner: lead\n`,
  "indented JSON": `${JSON.stringify(JSON_TEAM, null, 2)}\n`,
  "JSON with tabs and no agents": JSON.stringify({ owners: { lead: {} } }, null, "\t"),
  "JSON on one line": JSON.stringify(JSON_TEAM),
};

describe.each(Object.entries(LAYOUTS))("a config with %s", (_, layout) => {
  test.each([layout, `\ufeff${layout.replaceAll("\n", "\r\n")}`])(
    "gets the agent, and its own text back (%#)",
    (source) => {
      const entry = connect(source);
      const config = entry.load();
      expect(config.team.agents.get("scout")).toMatchObject({ owner: "lead", hasToken: true });
      expect(config.wakes.get("scout").settings).toMatchObject({ command: WAKE.command });
      expect(config.tokens.get(entry.variables.WATCHBILL_SCOUT_TOKEN)).toBe("scout");
      expect(entry.text).not.toContain(entry.variables.WATCHBILL_SCOUT_TOKEN);
      if (source.includes("\r")) expect(entry.text).not.toMatch(/[^\r]\n/);
      if (layout.startsWith("{")) expect(JSON.parse(entry.text.trim()).agents.scout.wake).toEqual(WAKE);
      expect(connect(entry.text)).toMatchObject({ text: entry.text, changes: [] });
      expect(removed(entry)).toBe(source);
    },
  );
});

test("a new agent is written as a person would write it, below the comments of the one before", () => {
  const entry = entryOf(LAYOUTS["block YAML"], "scout");
  entry.add(undefined);
  entry.provideToken();
  expect(entry.text).toContain(
    `    # domains: [x]\n  scout:\n    owner: lead\n    token: "\${WATCHBILL_SCOUT_TOKEN}"\n\n# People`,
  );
});

test.each(["007", "no", "null", "zoë", "constructor"])("the handle %s stays text", (handle) => {
  expect([...connect(OWNERS, handle).load().team.agents.keys()]).toEqual([handle]);
});

test("a wake keeps its budget, and a variable of another member is not reused", () => {
  const source = `${OWNERS}agents:\n  a-b: { owner: lead, token: "\${WATCHBILL_A_B_TOKEN}" }\n  a_b: { owner: lead, wake: { type: none, perHour: 7 } }\n`;
  const entry = connect(source, "a_b");
  expect(entry.load().team.agents.get("a_b").wakesPerHour).toBe(7);
  expect(Object.keys(entry.variables)).toEqual(["WATCHBILL_A_B_2_TOKEN"]);
});

test.each([
  ["has added to its entry", (text: string) => text.replace("    owner: lead", "    owner: lead\n    domains: [x]")],
  ["has a routine for it", (text: string) => `${text}routines:\n  r: { cron: "0 9 * * *", to: scout, task: look }\n`],
])("an added agent stays, without its token and wake, if the user %s", (_, change) => {
  const entry = connect(OWNERS);
  expect(removed(entry, change(entry.text))).toBe(change(`${OWNERS}agents:\n  scout:\n    owner: lead\n`));
});

test("a key that the user adds to our wake outlasts a second run with a new command", () => {
  const first = connect(OWNERS);
  const again = entryOf(first.text.replace("wake: {", "wake: { timeoutSeconds: 60,"), "scout", first.edits);
  again.set("wake", { ...WAKE, command: ["newer"] });
  expect(again.load().wakes.get("scout").settings).toMatchObject({ command: ["newer"], timeoutSeconds: 60 });
  expect(removed(again)).toBe(OWNERS);
});

test("a wake that the user has since replaced stays", () => {
  const entry = connect(`${OWNERS}agents:\n  scout:\n    owner: lead\n`);
  const changed = entry.text.replace(/wake: .*/, "wake: { type: none }");
  expect(removed(entry, changed)).toBe(`${OWNERS}agents:\n  scout:\n    owner: lead\n    wake: { type: none }\n`);
});

test.each([
  [`${OWNERS}agents:\n  scout: &usual { owner: lead }\n  kit: *usual\n`, undefined, /no YAML anchor or alias/],
  [`${OWNERS}agents:\n  kit: &usual { owner: lead }\n  scout: *usual\n`, undefined, /no YAML anchor or alias/],
  [`${OWNERS}  ann: {}\n`, undefined, /needs an owner. Give --owner with lead or ann/],
  [OWNERS, "bob", /There is no owner "bob"/],
  [`${OWNERS}  ann: {}\nagents:\n  scout: { owner: lead }\n`, "ann", /scout belongs to lead/],
])("what cannot be done safely is refused with its cure (%#)", (source, owner, message) => {
  expect(() => connect(source, "scout", owner)).toThrow(message);
});
