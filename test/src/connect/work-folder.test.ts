import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { loadConfig } from "../../../src/config/load.ts";
import { planConnect } from "../../../src/connect/connect.ts";
import { runtimeNamed } from "../../../src/connect/target.ts";
import { defaultFolderOf, isAgentsPlace } from "../../../src/connect/work-folder.ts";
import { type Connection, connectionFile, saveConnection } from "../../../src/connections/connection-file.ts";

const root = realpathSync(mkdtempSync(join(tmpdir(), "watchbill-folders-")));
afterAll(() => rmSync(root, { recursive: true }));
const at = (path: string) => join(root, path);
for (const folder of ["team", "data", "vault", "project/inner/deep", "project/src", "project-2"])
  mkdirSync(at(folder), { recursive: true });
writeFileSync(at("team/watchbill.yaml"), "store: ../data/team.db\nowners: { lead: {} }\n");
writeFileSync(at("vault/env"), "");
symlinkSync(at("vault/env"), at("team/.env"));
symlinkSync(at("team"), at("link"));
const config = loadConfig(at("team/watchbill.yaml"), { secrets: "optional" });

function connected(agent: string, folder: string) {
  const connection = { agent, runtime: "codex", config: config.file, folder: at(folder) } as Connection;
  const file = connectionFile(config, agent);
  saveConnection(file, connection);
  return (place: string) => isAgentsPlace(file, connection, at(place));
}
const [outer, inner] = [connected("outer", "project"), connected("inner", "project/inner")];
const connectIn = (folder: string) =>
  planConnect({ config, kind: runtimeNamed("codex"), agent: "scout", folder: at(folder) });

test.each(["team", ".", "link", "data", "vault"])("the folder %s holds secrets, and is refused", async (folder) => {
  await expect(connectIn(folder)).rejects.toThrow(/could read the team's secrets.*--folder/);
});

test("a current folder with no secrets is the default", () => {
  expect(defaultFolderOf(config, "scout")).toBe(process.cwd());
});

test("two agents of one runtime cannot share a folder", async () => {
  await expect(connectIn("project")).rejects.toThrow(/outer already works in/);
});

test("a session is the agent whose folder is nearest above it", () => {
  const places = ["project", "project/src", "project/inner/deep", "project-2", "team"];
  expect({ outer: places.filter(outer), inner: places.filter(inner) }).toEqual({
    outer: ["project", "project/src"],
    inner: ["project/inner/deep"],
  });
});
