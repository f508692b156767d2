import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import {
  canEditFolderConfig,
  permissionLines,
  planFolderConfig,
} from "../../../adapters/runtimes/codex/permissions.ts";

const name = "watchbill-acme-scout";
const secret = '/team "a"/.env';

/** In `user`, FOLDER stands for the agent's folder. */
function placeWith(user: string, own?: string) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "watchbill-codex-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const folder = join(home, "scout");
  mkdirSync(own ? join(folder, ".codex") : folder, { recursive: true });
  writeFileSync(join(home, "config.toml"), user.replace("FOLDER", folder));
  if (own) writeFileSync(join(folder, ".codex/config.toml"), own);
  return { name, folder, env: { CODEX_HOME: home }, privatePaths: [secret] };
}

const TRUSTED = '[projects."FOLDER"]\ntrust_level = "trusted"';
const denied = { [secret]: "deny" };
const readOnly = { extends: ":read-only", filesystem: denied };

test.each([
  ["", undefined, readOnly],
  [TRUSTED, undefined, { extends: ":workspace", filesystem: denied, network: { enabled: false } }],
  [`sandbox_mode = "read-only"\n${TRUSTED}`, undefined, readOnly],
  [TRUSTED, 'sandbox_mode = "read-only"', readOnly],
  ["", 'sandbox_mode = "danger-full-access"', readOnly],
  ['default_permissions = "mine"', undefined, { extends: "mine", filesystem: denied }],
  [
    'sandbox_mode = "workspace-write"\n[sandbox_workspace_write]\nnetwork_access = true\nwritable_roots = ["/out"]',
    undefined,
    { extends: ":workspace", filesystem: { "/out": "write", ...denied }, network: { enabled: true } },
  ],
])("an unattended run keeps the user's sandbox, and cannot read the secrets (%#)", (user, own, profile) => {
  const lines = permissionLines(placeWith(user, own), false);
  expect(parse(lines.join("\n"))).toEqual({ default_permissions: name, permissions: { [name]: profile } });
});

test("a sandbox that the user turned off stays off", () => {
  expect(permissionLines(placeWith('sandbox_mode = "danger-full-access"'), false)).toEqual([]);
});

test("the folder's config is written once, and what the user adds to it stays", () => {
  const place = placeWith("");
  const file = join(place.folder, ".codex/config.toml");
  const plan = () => planFolderConfig(place, permissionLines(place, true), "");
  plan()[0].apply();
  expect(plan()).toEqual([]);
  planFolderConfig(place, [], "")[0].apply();
  expect(existsSync(join(place.folder, ".codex"))).toBe(false);

  plan()[0].apply();
  writeFileSync(file, 'model = "mine"\n', { flag: "a" });
  expect(canEditFolderConfig(place)).toBe(true);
  planFolderConfig(place, [], "")[0].apply();
  expect({ text: readFileSync(file, "utf8"), canEdit: canEditFolderConfig(place) }).toEqual({
    text: 'model = "mine"\n',
    canEdit: false,
  });
});
