import { signText, sourceLink } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Text } from "../core/text.ts";

export interface MirrorLine {
  /** It must make sense without `details`. */
  readonly text: Text;
  readonly details?: readonly string[];
  readonly about: readonly string[];
  readonly link?: string | undefined;
  readonly urgent?: boolean;
}

/** Posts to the mirror rooms. A `work` line is built and sent only if a mirror is set to show all work. */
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

/** Returns true, and starts a cooldown of `every`, unless a cooldown with this key is still running. */
export function tryCooldown({ records, now }: RuleContext, id: string, every: number): boolean {
  const last = records.cooldowns.getOpen(id);
  if (last && now - last.at < every) return false;
  records.cooldowns.put({ id, at: now });
  return true;
}
