import { existsSync } from "node:fs";
import { text as readAll } from "node:stream/consumers";
import { rosterNames } from "../../protocols/context/member-names.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import type { Team } from "../../protocols/core/team.ts";
import { parse } from "../../protocols/grammar/parse.ts";
import type { ParsedMessage } from "../../protocols/grammar/statement.ts";
import { isTooLong, TOO_LONG } from "../../protocols/messages/oversize.ts";
import { gatewayLineOf } from "../../protocols/presence/gateway-lines.ts";
import { loadConfig } from "../config/load.ts";
import { jsonLines } from "../replay/json-lines.ts";
import { printJson, printResult } from "../system/terminal.ts";
import type { ConfigChoice } from "./program.ts";

interface ParseOutput extends Pick<ParsedMessage, "speaker" | "statements" | "mentions" | "noise"> {
  readonly hints: readonly string[];
}

function parserFor(team: Team | undefined): (text: string) => ParseOutput {
  const names = team ? rosterNames(team) : new Map();
  const secrets = team?.secrets ?? [];
  return (text) => {
    if (isTooLong(text)) return { speaker: null, statements: [], hints: [TOO_LONG], mentions: [], noise: null };
    const reading = parse(maskSecrets(text, secrets), names);
    const { speaker, statements, hints, mentions } = reading;
    const noise = (team && gatewayLineOf(team, text, reading)) ?? reading.noise;
    return { speaker, statements, hints: hints.map((hint) => hint.text), mentions, noise };
  };
}

function describeParse({ speaker, statements, hints, mentions, noise }: ParseOutput): string {
  const said = statements.flatMap(({ type, to, subject, fields }) => [
    `${type}${to.length > 0 ? ` to ${to.join(", ")}` : ""}${subject && `: ${subject}`}`,
    ...Object.entries(fields).map(([key, value]) => `  ${key}: ${value}`),
  ]);
  const talk = noise ? `noise (${noise})` : `plain talk${mentions.length > 0 ? `, naming ${mentions.join(", ")}` : ""}`;
  return [
    ...(speaker ? [`prefix: ${speaker}`] : []),
    ...(said.length > 0 ? said : [talk]),
    ...hints.map((hint) => `hint: ${hint}`),
  ].join("\n");
}

/** Without a config there is no roster, so a handoff to a name is a near miss. */
export async function parseCommand(options: ConfigChoice & { jsonl?: boolean; json?: boolean }): Promise<void> {
  const configured = options.configGiven || existsSync(options.config);
  const read = parserFor(configured ? loadConfig(options.config, { secrets: "optional" }).team : undefined);
  const input = await readAll(process.stdin);
  if (!options.jsonl) return printResult(read(input), options.json, describeParse);
  for (const [{ text }, refuse] of jsonLines(input, "stdin")) {
    if (typeof text !== "string") throw refuse('"text" must be a string that holds the message');
    printJson(read(text));
  }
}
