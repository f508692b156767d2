import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse } from "smol-toml";
import type { Change, ConnectTarget } from "../port.ts";
import { type CodexConfig, codexHomeOf, readText, userConfigOf } from "./config.ts";
import { projectOf } from "./permissions.ts";

type Place = Pick<ConnectTarget, "folder" | "env">;

const fileOf = ({ env }: Place): string => join(codexHomeOf(env), "config.toml");
const entryOf = ({ folder }: Place): string => `\n[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`;

/** Whether the text is valid, and the entry is all that it says of the folder. */
function hasOnlyEntry(text: string, { folder }: Place): boolean {
  try {
    const { projects }: CodexConfig = parse(text, { integersAsBigInt: "asNeeded" });
    return isDeepStrictEqual({ ...projects?.[folder] }, { trust_level: "trusted" });
  } catch {
    return false;
  }
}

/** Has Codex trust a folder, unless the user has already said whether to trust it. */
export function planTrust(place: Place): Change[] {
  const file = fileOf(place);
  if (projectOf(place.folder, userConfigOf(place.env)).trust !== undefined) return [];
  if (!hasOnlyEntry(readText(file) + entryOf(place), place)) return [];
  const apply = (): void => {
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, entryOf(place));
  };
  return [{ description: `In ${file}: trust the new folder ${place.folder}, so that Codex loads its rules`, apply }];
}

/** An entry that the user has changed stays. */
export function planTrustRemoval(place: Place): Change[] {
  const file = fileOf(place);
  const entry = entryOf(place);
  if (!readText(file).includes(entry) || !hasOnlyEntry(readText(file), place)) return [];
  const apply = (): void => {
    const [before = "", after = ""] = readText(file).split(entry);
    writeFileSync(file, before + (after && !before.endsWith("\n") ? "\n" : "") + after);
  };
  return [{ description: `In ${file}: stop trusting ${place.folder}`, apply }];
}
