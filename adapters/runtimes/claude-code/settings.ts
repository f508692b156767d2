import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Change, ConnectTarget } from "../port.ts";
import { denyRulesFor } from "./deny-rules.ts";

/** Claude Code ends a hook after its timeout. This is about the longest that a timer can hold. */
const HOOK_SECONDS = 24 * 86_400;

const rules = z.array(z.string()).optional();
const settingsSchema = z.looseObject({
  permissions: z.looseObject({ allow: rules, deny: rules }).optional(),
  hooks: z.record(z.string(), z.array(z.looseObject({ hooks: z.array(z.unknown()) }))).optional(),
  disableAllHooks: z.boolean().optional(),
});
type Settings = z.infer<typeof settingsSchema>;

/** The settings of one folder that are not shared through git. */
export const settingsFileIn = (folder: string): string => join(folder, ".claude", "settings.local.json");

export const textOf = (file: string): string | undefined => (existsSync(file) ? readFileSync(file, "utf8") : undefined);

export function readSettings(file: string, text = textOf(file)): Settings {
  try {
    // The parsed copy would have its keys in another order.
    const settings = JSON.parse(text?.trim() || "{}");
    settingsSchema.parse(settings);
    return settings;
  } catch {
    throw new Error(`${file} is not valid JSON in the form of Claude Code's settings. Correct it, and run this again.`);
  }
}

/** The other connections whose tools are allowed in this folder. */
export const otherConnections = ({ permissions }: Settings, name: string): string[] =>
  (permissions?.allow ?? []).filter((rule) => /^mcp__watchbill(?:-[a-z\d-]+)?$/.test(rule) && rule !== `mcp__${name}`);

/**
 * The settings without this connection's hooks and rules, and without the sections that only those filled, unless the
 * user's `own` settings had them.
 */
export function withoutConnection(
  settings: Settings,
  name: string,
  denied: readonly string[],
  own: Settings = {},
): Settings {
  const filter = <Item>(part: "permissions" | "hooks", key: string, keep: (items: Item[]) => Item[]): void => {
    const section: Record<string, unknown> = next[part] ?? {};
    const items = section[key] as Item[] | undefined;
    const kept = items && keep(items);
    if (items?.length && !kept?.length && !own[part]?.[key]) delete section[key];
    else if (kept) section[key] = kept;
  };
  const next = structuredClone(settings);
  filter<string>("permissions", "allow", (all) => all.filter((rule) => rule !== `mcp__${name}`));
  filter<string>("permissions", "deny", (all) => all.filter((rule) => !denied.includes(rule)));
  for (const event of Object.keys(next.hooks ?? {}))
    filter<{ hooks: unknown[] }>("hooks", event, (groups) =>
      groups.flatMap((group) => {
        const others = group.hooks.filter((hook) => !JSON.stringify(hook).includes(`${name}.json`));
        return others.length === 0 && group.hooks.length > 0 ? [] : [{ ...group, hooks: others }];
      }),
    );
  for (const key of ["permissions", "hooks"] as const)
    if (!own[key] && Object.keys(next[key] ?? {}).length === 0 && Object.keys(settings[key] ?? {}).length > 0)
      delete next[key];
  return next;
}

const shellWord = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * Only a session in a terminal runs such a hook in the background. `claude -p` and a program that uses Claude Code's SDK
 * would wait for it for ever, so there it does nothing. With `exec`, the hook's parent is the session itself.
 */
function hookCommand(helper: readonly string[]): string {
  const listen = `exec env WATCHBILL_SESSION=$PPID ${helper.map(shellWord).join(" ")}`;
  return `case "$CLAUDE_CODE_ENTRYPOINT" in cli) ${listen};; esac`;
}

/** The settings with the tools allowed, the secrets denied, and the hook on each event that must start its listener. */
export function withConnection(settings: Settings, target: ConnectTarget): Settings {
  const { name, helper } = target;
  const hook = { type: "command", command: hookCommand(helper("hook")), asyncRewake: true, timeout: HOOK_SECONDS };
  const always = { hooks: [hook] };
  const afterTool = { matcher: `mcp__${name}__.*`, ...always };
  const groups = { SessionStart: always, PostToolUse: afterTool, Stop: always, StopFailure: always };
  const has = ([event, group]: [string, object]): boolean =>
    settings.hooks?.[event]?.some((each) => isDeepStrictEqual(each, group)) === true;
  const isCurrent = Object.entries(groups).every(has);
  const next = isCurrent ? settings : withoutConnection(settings, name, []);
  const hooks = { ...next.hooks };
  if (!isCurrent) for (const [event, group] of Object.entries(groups)) hooks[event] = [...(hooks[event] ?? []), group];
  const { allow = [], deny = [] } = next.permissions ?? {};
  const add = (before: string[], more: string[]): string[] => [
    ...before,
    ...more.filter((rule) => !before.includes(rule)),
  ];
  const permissions = {
    ...next.permissions,
    allow: add(allow, [`mcp__${name}`]),
    deny: add(deny, denyRulesFor(target)),
  };
  return { ...next, permissions, hooks };
}

/**
 * Saves an edit of the settings, if it changes them. If they then equal the `original` text, that text is put back.
 * Otherwise the file keeps its indentation, and goes if nothing is left in it.
 */
export function planSettings(
  file: string,
  what: string,
  edit: (settings: Settings) => Settings,
  original?: string,
): Change[] {
  if (isDeepStrictEqual(edit(readSettings(file)), readSettings(file))) return [];
  const apply = (): void => {
    const next = edit(readSettings(file));
    if (original !== undefined && isDeepStrictEqual(next, readSettings(file, original)))
      return writeFileSync(file, original);
    const before = textOf(file) ?? "";
    if (Object.keys(next).length === 0) {
      rmSync(file);
      if (readdirSync(dirname(file)).length === 0) rmdirSync(dirname(file));
      return;
    }
    const text = `${JSON.stringify(next, null, /^[ \t]+/m.exec(before)?.[0] ?? 2)}\n`;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, before.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  };
  return [{ description: `In ${file}: ${what}`, apply }];
}
