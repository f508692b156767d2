import { signText, sourceLink } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Text } from "../core/text.ts";

export interface MirrorLine {
  /** Readable alone. */
  readonly text: Text;
  readonly details?: readonly string[];
  readonly about: readonly string[];
  readonly link?: string | undefined;
  readonly urgent?: boolean;
}

/** Shows the humans something. A `work` line goes only to a mirror that asked for all work, and is built only then. */
export function postToMirror(ctx: RuleContext, level: "decisions" | "work", build: () => MirrorLine): void {
  for (const { name, mirror: wants, platforms } of ctx.team.rooms.values()) {
    if (!wants || (level === "work" && wants !== "work")) continue;
    const { text, details = [], about, link, urgent } = build();
    ctx.send({
      kind: "mirror",
      to: [],
      about,
      text: signText([...text, ...sourceLink(link), ...details.map((line) => `\n${line}`)]),
      route: { via: "room", room: name, platforms, urgent },
    });
  }
}

/** Whether something that is said at most once in `every` may be said now, which uses up its turn. */
export function tryCooldown({ records, now }: RuleContext, id: string, every: number): boolean {
  const last = records.cooldowns.getOpen(id);
  if (last && now - last.at < every) return false;
  records.cooldowns.put({ id, at: now });
  return true;
}
