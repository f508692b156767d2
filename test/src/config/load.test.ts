import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { DEFAULT_RULES } from "../../../protocols/core/rule-defaults.ts";
import { ConfigError } from "../../../src/config/error.ts";
import { loadConfig, readConfig } from "../../../src/config/load.ts";
import { writeStarter } from "../../../src/config/starter.ts";

const SECRET = "hush0hush1hush2hush3hush4";
const LEAD = "owners: { lead: }\n";
const FULL = readFileSync("examples/full.yaml", "utf8");
const ref = (name) => `"\${${name}}"`;
const read = (source, env = {}) => readConfig(source, "/etc/team/w.yaml", { env });

/** A value for every variable in a config. */
function envFor(source) {
  const names = [...source.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => name);
  return Object.fromEntries(
    names.map((name) => [name, `${name.endsWith("URL") ? "https://example.com/" : ""}${SECRET}-${name}`]),
  );
}

function folder() {
  const path = mkdtempSync(join(tmpdir(), "watchbill-config-"));
  onTestFinished(() => rmSync(path, { recursive: true }));
  return path;
}

test("one owner is a whole config", () => {
  expect(read(`${LEAD}agents:\nhttp:\nstandups:\n`)).toMatchObject({
    store: "/etc/team/watchbill.db",
    http: { host: "127.0.0.1", port: 8470, allowedHosts: [] },
    limits: { postsPerMinute: 600 },
    team: { timezone: "UTC", defaultRoom: "work", digestAt: 480, rules: DEFAULT_RULES, secrets: [] },
  });
});

describe("the examples", () => {
  test("minimal", () => {
    const env = envFor(readFileSync("examples/minimal.yaml", "utf8"));
    expect([...loadConfig("examples/minimal.yaml", { env }).tokens.values()]).toEqual(["lead", "juno", "atlas"]);
  });

  const env = envFor(FULL);
  const config = read(FULL, env);

  test("full", () => {
    const { team, platforms, wakes, pagers } = config;
    expect(team).toMatchObject({ digestAt: 510, rules: { respondP2: 2_700_000, roundCap: 12, settle: 2000 } });
    expect(team.rooms.get("humans")).toEqual({ name: "humans", mirror: "decisions", platforms: ["telegram"] });
    expect(team.owners.get("web-lead")).toMatchObject({ hasPager: true, quietHours: { from: 1380, to: 420 } });
    expect([...team.agents.values()].map((agent) => agent.wakesPerHour)).toEqual([60, 20, undefined]);
    expect(team.secrets.toSorted()).toEqual(Object.values(env).sort());
    expect([...platforms.get("telegram").setup.rooms.keys()]).toEqual(["work", "humans"]);
    expect(platforms.get("slack").setup.members).toEqual([{ handle: "ops-lead", role: "owner", account: "U0123OPS" }]);
    expect(wakes.get("atlas").settings).toEqual({ url: "http://127.0.0.1:9000/wake", secret: env.ATLAS_SECRET });
    expect(pagers.get("ops-lead")[0].kind.type).toBe("pagerduty");
  });

  test("JSON, line endings, no-break spaces and a byte order mark change nothing", () => {
    expect(read(FULL.replaceAll("\n", "\r").replaceAll(" ", "\u00a0"), env)).toEqual(config);
    expect(read(JSON.stringify(parse(FULL), null, "\t"), env)).toEqual(config);
    expect(read(`\ufeff${FULL.replaceAll("\n", "\r\n")}`, env)).toEqual(config);
  });

  test("without its secrets the team is the same, and nobody can sign in", () => {
    const bare = readConfig(FULL, "w.yaml", { env: {}, secrets: "optional" });
    expect(bare.team).toEqual({ ...config.team, secrets: [] });
    expect(bare.tokens.size).toBe(0);
  });

  test("any damage gives a config or one line without a secret", () => {
    const scraps = fc.constantFrom("", ":", "\n", " ", "{", "]", "*x", "&x ", "- ", "null", '"', "? ", "!x ");
    const source = FULL.replace(/\$\{(\w+)\}/g, (_, name) => env[name]);
    fc.assert(
      fc.property(fc.nat(source.length), fc.nat(12), scraps, (at, cut, scrap) => {
        try {
          read(source.slice(0, at) + scrap + source.slice(at + cut));
        } catch (error) {
          expect(error).toBeInstanceOf(ConfigError);
          expect(error.message).toMatch(/^\S+:\d+: .+\. .+$/);
          expect(error.message).not.toContain(SECRET);
        }
      }),
      { seed: 4, numRuns: 150 },
    );
  });
});

test("a variable is a number, a switch or text, as its key needs, and is never read as YAML", () => {
  const source = `http: { port: ${ref("PORT")} }\nstandups: ${ref("ON")}\nhouseRules: \${RULES} $\${HOME} \${GONE:-ok}
owners: { lead: { token: ${ref("TOKEN")} } }\nagents: { a: { owner: lead } }`;
  const config = read(source, { PORT: "0", ON: "false", RULES: "a: [b #", TOKEN: "1".repeat(30) });
  expect(config).toMatchObject({ http: { port: 0 }, houseRules: `a: [b # \${HOME} ok` });
  expect(config.tokens.get("1".repeat(30))).toBe("lead");
  expect(config.team.agents.get("a").standups).toBeUndefined();
});

test("the environment outranks a .env beside the file", () => {
  const path = folder();
  writeFileSync(join(path, ".env"), '\ufeffA=file\r\n\r\n# a note\r\n  \r\nexport B = "file too"\r\n');
  writeFileSync(join(path, "w.yaml"), `${LEAD}houseRules: \${A}, \${B}`);
  expect(loadConfig(join(path, "w.yaml"), { env: {} }).houseRules).toBe("file, file too");
  expect(loadConfig(join(path, "w.yaml"), { env: { A: "env" } }).houseRules).toBe("env, file too");
});

test("names and ids are kept as meant", () => {
  const { team } = read(`team: 2027\ntimezone: europe/paris\nrooms: { work: , 7: }
owners: { Lead: { discord: 900719925474099312 } }
agents:
  007: &bot { owner: "@LEAD", telegram: 5, reportOnly: yes }
  Juno: { <<: *bot, aliases: [JUNE, juno], domains: "dns, tls" }`);
  expect(team).toMatchObject({ name: "2027", timezone: "Europe/Paris", defaultRoom: "work" });
  expect(team.owners.get("lead").accounts).toEqual({ discord: "900719925474099312" });
  expect(team.agents.get("007")).toMatchObject({ owner: "lead", reportOnly: true });
  expect(team.agents.get("juno")).toMatchObject({
    aliases: ["june"],
    domains: ["dns", "tls"],
    accounts: { telegram: "5" },
  });
});

test.each([
  ["true", "", 30],
  ["false", "", undefined],
  ["false", "standups: { every: 2h }", 120],
  ["{ every: 1h }", "standups: { onlyWithTask: true }", 60],
  ["true", "standups: false", undefined],
  ["true", "wake: { type: none, checksInEvery: 1h }", undefined],
  ["true", "wake: { type: none, checksInEvery: 1h }, standups: { every: 4h }", 240],
])("with the team's standups %s, an agent with {%s} owes one every %s min", (team, own, minutes) => {
  const { agents } = read(`${LEAD}standups: ${team}\nagents: { a: { owner: lead, ${own} } }`).team;
  expect(agents.get("a").standups?.every).toBe(minutes && minutes * 60_000);
});

test("a store's password is a secret, as typed and as sent", () => {
  const { store, team } = read(`${LEAD}store: redis+sentinel://:p%40ssword@a:1,b:2/main`);
  expect(store).toBe("redis+sentinel://:p%40ssword@a:1,b:2/main");
  expect(team.secrets).toEqual(["p%40ssword", "p@ssword"]);
  const both = read(`${LEAD}store: redis+sentinel://:primary-one@a:1/main?sentinelPassword=senti@nel-one&replicas=1`);
  expect(both.team.secrets).toEqual(["primary-one", "senti@nel-one"]);
});

const agent = (keys) => `${LEAD}agents:\n  a: { owner: lead, ${keys} }`;
const ON_TELEGRAM = `${LEAD}platforms: { telegram: { token: x } }\nrooms:\n`;

test.each([
  ["", "1: there is no owner"],
  ["```yaml\nteam: a\n```", "1: a Markdown code fence"],
  ["- a", "1: the config is not valid"],
  [`${LEAD}timzone: UTC`, '2: unknown key "timzone" in the config. Change it to "timezone".'],
  [`${LEAD}standups:\n  evry: 1h`, '3: unknown key "evry" in standups. Change it to "every".'],
  [`${LEAD}rules: { respondp1: 1m }`, 'Change it to "respondP1"'],
  [
    `${LEAD}platforms:\n  telegram:\n    tokn: ${SECRET}`,
    '4: unknown key "tokn" in platforms.telegram. Change it to "token". (and 1 more)',
  ],
  [`${LEAD}platforms:\n  telegram:`, "3: platforms.telegram.token is missing"],
  [`${LEAD}platforms: { telegram: { token:${SECRET} } }`, "Put a space after the colon"],
  [`${LEAD}timezone: Mars/Olympus`, "2: timezone is not valid. It must be an IANA"],
  [`${LEAD}timezone: BST`, "2: timezone is not valid"],
  [`${LEAD}standups: { every: 30 }`, "2: standups.every is not valid. It must be a duration with its unit"],
  [`${LEAD}rules: { pingEvery: 0s }`, "2: rules.pingEvery is not valid"],
  [`${LEAD}digest: "25:00"`, "2: digest is not valid"],
  [`${LEAD}digest: 800`, "2: digest is not valid"],
  [`${LEAD}http: { port: 70000 }`, "2: http.port is not valid. It must be at most 65535."],
  [`${LEAD}store: postgres://u:${SECRET}@db/x`, "2: store is a postgres:// URL"],
  [`${LEAD}team: ${ref("NOPE")}`, "2: the variable NOPE is unset"],
  [`${LEAD}team: "\${NO PE}"`, "opens no variable"],
  [`${LEAD}http: { host: \${HOST} }`, "2: a variable inside { } or [ ] has no quotes"],
  [`${LEAD}http:\n\tport: 1`, "3: the line is indented with a tab"],
  [`${LEAD}team: *${SECRET}`, "2: a value starts with *"],
  [`${LEAD}team: “acme”`, "2: the quotes are curly"],
  [`${LEAD}${LEAD}`, "2: this key is given twice"],
  ["owners:\n  lead: { quietHours: 23:00 }", "2: owners.lead.quietHours is not valid"],
  [
    "owners:\n  lead:\n    pagers:\n      - type: ntfi",
    '4: unknown type "ntfi" in owners.lead.pagers[0]. Change it to "ntfy".',
  ],
  ["owners:\n  a: { telegram: 1 }\n  b: { telegram: 1 }", "3: owners.b.telegram is also the account of the owner a"],
  [
    "owners: { lead: { telegram: 1 } }\nagents: { a: { owner: lead, telegram: '1' } }",
    "2: agents.a.telegram is also the account",
  ],
  [`owners:\n  a: { token: ${SECRET} }\n  b: { token: ${SECRET} }`, "3: owners.b.token is also a's token"],
  ["owners: { Everyone: }", '1: the name "everyone" is reserved'],
  ["owners: { two words: }", "cannot be a handle"],
  [`${LEAD}agents:\n  LEAD: { owner: lead }`, '3: the name "lead" is already taken by owners.lead'],
  [
    `${LEAD}agents:\n  a:\n    owner: laed`,
    '4: agents.a.owner is "laed", who is not among the owners. Change it to "lead".',
  ],
  [`${LEAD}agents:\n  a:`, "3: agents.a.owner is missing"],
  [agent("aliases: [Lead]"), '3: the name "lead" is already taken'],
  [agent("token: short"), "3: agents.a.token must be at least 24 characters"],
  [agent("wake: { type: none, checkInEvery: 1h }"), 'Change it to "checksInEvery"'],
  [agent("wake: { type: openclaw, token: x, perhour: 1 }"), 'Change it to "perHour"'],
  [agent("wake: { type: claude-routine, url: 'https://a.example', token: x, perHour: 31 }"), "Lower it to 30"],
  [`${LEAD}rooms:\n  work:\n    slack: { channel: C1 }`, "4: the room work is on Slack, which is not configured"],
  [`${LEAD}rooms: { humans: { mirror: work } }`, "2: every room is a mirror"],
  [
    `${ON_TELEGRAM}  a: { telegram: { chat: -1 } }\n  b: { telegram: { chat: "-1", topic: 1 } }`,
    "5: the rooms a and b are at the same place",
  ],
])("refuses %j", (source, expected) => {
  expect(() => read(source)).toThrow(expected);
  expect(() => read(source)).not.toThrow(SECRET);
});

test("a file that cannot be read is named with the reason", () => {
  const path = folder();
  writeFileSync(join(path, "wide.yaml"), `\ufeff${LEAD}`, "utf16le");
  expect(() => loadConfig(join(path, "wide.yaml"))).toThrow("Save it as UTF-8");
  expect(() => loadConfig(join(path, "none.yaml"))).toThrow("none.yaml:1: there is no such config file");
  expect(() => loadConfig(path)).toThrow("this is a folder");
});

describe("the starter", () => {
  test("loads with its fresh tokens, and keeps the .env, now private", () => {
    const path = folder();
    const [file, envFile] = [join(path, "w.yaml"), join(path, ".env")];
    writeFileSync(envFile, `WATCHBILL_JUNO_TOKEN=${SECRET}`);
    const { tokens } = writeStarter(file);
    expect(tokens.juno).toBe(SECRET);
    expect(loadConfig(file, { env: {} }).tokens).toEqual(
      new Map(["lead", "juno", "atlas"].map((each) => [tokens[each], each])),
    );
    expect(statSync(envFile).mode & 0o777).toBe(0o600);
  });

  test("is valid with its examples uncommented", () => {
    const file = join(folder(), "new", "w.yaml");
    writeStarter(file);
    const source = readFileSync(file, "utf8").replace(/# (?= *(?:platforms|telegram|quietHours):)/g, "");
    const { platforms } = readConfig(source, file, { env: { TELEGRAM_TOKEN: SECRET } });
    expect(platforms.get("telegram").setup.rooms.size).toBe(2);
  });

  test("never overwrites a config", () => {
    const file = join(folder(), "w.yaml");
    writeFileSync(file, LEAD);
    expect(() => writeStarter(file)).toThrow("a config is already there");
    expect(readFileSync(file, "utf8")).toBe(LEAD);
  });
});
