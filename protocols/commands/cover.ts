import { coverChainOf, standInFor } from "../context/cover-chain.ts";
import { joinList, quote, timeSpan } from "../context/formatting.ts";
import { handleOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import { joinText } from "../core/text.ts";
import { endCover, startCover } from "../incidents/cover.ts";
import { canBePaged, quietUntil } from "../incidents/paging.ts";
import { coverLines } from "../reports/schedules.ts";
import { parseDeadline } from "../time/deadline.ts";
import { DAY, parseDuration } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import type { CommandContext, CommandOf, CommandResult } from "./command.ts";

const LONGEST_COVER_DAYS = 366;

export function parseCover(text: string): CommandOf<"cover"> {
  const [match = "", colleague = ""] = /^([^\s,:]+)[\s,:]*/.exec(text) ?? [];
  return { type: "cover", colleague, length: text.slice(match.length) };
}

function findColleague(ctx: RuleContext, by: Handle, name: string): Handle | Refusal {
  const others = [...ctx.team.owners.keys()].filter((owner) => owner !== by);
  const colleague = handleOf(ctx, name);
  if (others.length === 0) return refuse("conflict", "You are the only owner. Add a colleague to the config first.");
  if (!colleague || !others.includes(colleague))
    return refuse("invalid", `${quote(name, 40)} is not another owner. Name ${joinList(others, "or")}.`);
  if (!coverChainOf(ctx, colleague).includes(by)) return colleague;
  const cure = `Name somebody else, or ask ${colleague} to send /cover off.`;
  return refuse("conflict", `Nothing has changed: ${colleague} is away, and their pages come to you. ${cure}`);
}

function parseEnd({ ctx, writtenAt = ctx.now }: CommandContext, colleague: Handle, length: string): Instant | Refusal {
  const words = length.replace(/^(?:for|until|till|through|to)\s+/i, "").replace(/\.$/, "");
  const duration = parseDuration(words);
  const until = duration === undefined ? parseDeadline(words, writtenAt, ctx.team.timezone) : writtenAt + duration;
  if (until !== undefined && until > ctx.now && until <= ctx.now + LONGEST_COVER_DAYS * DAY) return until;
  const fault = length ? `${quote(length, 40)} is not a time in the next ${LONGEST_COVER_DAYS} days. ` : "";
  return refuse("invalid", `${fault}Say how long, as in /cover ${colleague} 7d or /cover ${colleague} until Friday.`);
}

/** Starts the sender's cover, or ends it with `off`. Alone, it lists who covers for whom. */
export function coverCommand(context: CommandContext, command: CommandOf<"cover">): CommandResult {
  const { ctx, by, cause } = context;
  if (command.colleague === "") {
    const lines = coverLines(ctx);
    return { text: lines.length > 0 ? joinText(lines, "\n") : ["Nobody has cover. To get it, send /cover OWNER 7d."] };
  }
  if (/^off\.?$/i.test(command.colleague) && command.length === "") {
    const cover = ctx.records.covers.getOpen(by);
    if (!cover) return { text: ["Nobody covers for you."] };
    return { text: [endCover(ctx, cover, `${by} is back`, cause)], changed: [], mustBeRead: true };
  }
  const colleague = findColleague(ctx, by, command.colleague);
  if (isRefusal(colleague)) return colleague;
  const until = parseEnd(context, colleague, command.length);
  if (isRefusal(until)) return until;
  startCover(ctx, by, colleague, until, cause);
  const standIn = standInFor(ctx, by);
  const owner = ctx.team.owners.get(standIn);
  const quietEnd = owner && quietUntil(ctx, owner);
  const text = [
    `${colleague} covers for you until `,
    timeSpan(ctx, until),
    ". An urgent page that nobody answers still reaches you. To end it sooner, send /cover off.",
    standIn === colleague ? "" : ` While ${colleague} is away too, your pages go to ${standIn}.`,
    owner && !canBePaged(owner) ? ` ${standIn} has no chat account or pager, so pages cannot reach them directly.` : "",
    ...(quietEnd
      ? [` ${standIn} is in quiet hours, so normal pages are held until `, timeSpan(ctx, quietEnd), "."]
      : []),
  ];
  return { text, changed: [], mustBeRead: true };
}
