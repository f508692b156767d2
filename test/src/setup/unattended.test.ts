// biome-ignore-all lint/suspicious/noTemplateCurlyInString: The config must not take these for variables.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { loadConfig } from "../../../src/config/load.ts";
import { initFromFlags } from "../../../src/setup/unattended-init.ts";
import { FakeTelegram } from "../../fakes/telegram.ts";

let folder: string;
const at = (name: string) => join(folder, name);
const init = (flags = {}) =>
  initFromFlags({
    config: at("watchbill.yaml"),
    offline: true,
    testPage: true,
    platform: ["none"],
    owner: ["lead"],
    ...flags,
  });
const written = () => loadConfig(at("watchbill.yaml"), { env: {} });
const TELEGRAM = { platform: ["telegram"], token: ["1:abc"], apiRoot: ["http://127.0.0.1:9"], owner: ["lead=1001"] };

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "watchbill-"));
  vi.spyOn(process.stdout, "write").mockReturnValue(true);
  vi.stubEnv("TELEGRAM_TOKEN", "");
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

it.for([
  [{ owner: undefined }, "--owner is missing"],
  [{ platform: ["irc"] }, "--platform takes telegram, slack, discord"],
  [{ ...TELEGRAM, token: undefined }, "Set TELEGRAM_TOKEN"],
  [{ ...TELEGRAM, token: ["1:a b"] }, "one word"],
  [{ ...TELEGRAM, apiRoot: ["localhost"] }, "--api-root is not a URL"],
  [{ ...TELEGRAM, owner: ["lead"] }, "Nothing is on Telegram"],
  [{ ...TELEGRAM, owner: ["lead=@mara"] }, "numeric Telegram user id"],
  [{ ...TELEGRAM, room: ["work=general"] }, "CHAT/TOPIC"],
  [{ ...TELEGRAM, room: ["a=-5/2"], mirror: ["b=-5/2"] }, "same place"],
  [{ ...TELEGRAM, agent: ["juno,slack=U1"] }, "unknown key slack"],
  [{ platform: ["slack"], token: ["xoxb-secret"] }, "--token SLACK_BOT_TOKEN=… or --token SLACK_APP_TOKEN=…."],
  [{ owner: ["lead=1001"] }, "must name its platform"],
  [{ owner: ["a", "b"], agent: ["juno"] }, "Add ,owner=HANDLE"],
  [{ agent: ["juno", "Juno"] }, "given twice"],
  [{ agent: ["juno,owner=nobody"] }, "not among the owners"],
  [{ agent: ["everyone"] }, "reserved"],
  [{ timezone: "Mars" }, "IANA"],
  [{ standups: "often" }, "duration"],
])("refuses %j, and writes nothing", async ([flags, cure]) => {
  await expect(init(flags)).rejects.toThrow(cure);
  expect(readdirSync(folder)).toEqual([]);
});

it("writes nothing for a token that the platform refuses", async ({ onTestFinished }) => {
  const telegram = await FakeTelegram.start();
  onTestFinished(telegram.close);
  await expect(init({ ...TELEGRAM, apiRoot: [telegram.settings.apiRoot], offline: false })).rejects.toThrow(
    "@BotFather",
  );
  expect(readdirSync(folder)).toEqual([]);
});

it("keeps names as text, and gives each member outside the chat a token of its own", async () => {
  const team = 'a: "b" # ${HOME} \\';
  await init({
    team,
    owner: ["true"],
    room: ["2027"],
    agent: ["a-b,domains=x: y,*z,${PATH},null", "a_b", "007", "Zoë"],
  });
  const config = written();
  expect(config.team.name).toEqual(team);
  expect(config.team.defaultRoom).toEqual("2027");
  expect([...config.tokens.values()].sort()).toEqual(["007", "a-b", "a_b", "true", "zoë"]);
  expect(config.team.agents.get("a-b")?.domains).toEqual(["x: y", "*z", "${PATH}", "null"]);
  const schema = /^# yaml-language-server: \$schema=(.*watchbill\.schema\.json)\n/.exec(
    readFileSync(config.file, "utf8"),
  );
  expect(existsSync(new URL(schema?.[1] ?? ""))).toBe(true);
});

it("keeps what the .env holds, makes it private, and replaces nothing without --force", async () => {
  const before = `# mine\r\nOTHER=1\r\nWATCHBILL_LEAD_TOKEN=${"k".repeat(30)}\r\nTELEGRAM_TOKEN=1:old`;
  writeFileSync(at(".env"), before, { mode: 0o644 });
  await expect(init(TELEGRAM)).rejects.toThrow("already has another TELEGRAM_TOKEN");
  await init({ ...TELEGRAM, token: ["1:a#b$c"], force: true, team: "first" });
  expect(readFileSync(at(".env"), "utf8").startsWith(`${before}\n`)).toBe(true);
  expect(statSync(at(".env")).mode & 0o777).toBe(0o600);
  expect(written().team.secrets).toEqual(["k".repeat(30), "1:a#b$c"]);

  await expect(init()).rejects.toThrow("Add --force");
  await init({ force: true });
  await init({ force: true });
  expect(readdirSync(folder).sort()).toEqual([
    ".env",
    ".gitignore",
    "watchbill.yaml",
    "watchbill.yaml.bak",
    "watchbill.yaml.bak2",
  ]);
  expect(readFileSync(at("watchbill.yaml.bak"), "utf8")).toContain("TELEGRAM_TOKEN");
  expect(written().team.name).toBe("first");
});

it("keeps a store's password out of the config", async () => {
  const store = "redis://:hunter2hunter2@127.0.0.1:9";
  await init({ store });
  expect(readFileSync(at("watchbill.yaml"), "utf8")).not.toContain("hunter2");
  expect(written().store).toBe(store);
});

it("leaves nothing behind where the config cannot be written", async () => {
  mkdirSync(at("watchbill.yaml"));
  await expect(init({ force: true })).rejects.toThrow("cannot be written (EISDIR)");
  expect(readdirSync(folder)).toEqual(["watchbill.yaml"]);
});
