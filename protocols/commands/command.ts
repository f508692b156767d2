import type { Cause, RuleContext } from "../context/rule-context.ts";
import { type IdKind, idsOfKind } from "../core/ids.ts";
import type { Refusal } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import type { Text } from "../core/text.ts";
import type { OwnerQuestion } from "../records/incident.ts";
import type { Priority } from "../records/task-status.ts";
import type { Instant } from "../time/instant.ts";

/** The task or incident to act on. Without `id`, it is the one in the message that the command replies to. */
export type Target = { id?: string | undefined };
/** The id of the page whose button or link was pressed. */
export type FromPage = { page?: string | undefined };

/** What a form gives apart from the words. Its context stays text: no field is read in it. */
type TaskForm = { deadline?: string | undefined; context?: string | undefined };

/**
 * What an owner asks for. A new command is a line here and a row in `COMMANDS` (execute.ts). A value that could not be
 * parsed is a `Refusal`, which the rule returns once it has found the task or incident.
 */
export type Command = Readonly<
  | ({ type: "ack"; incidents?: readonly string[] | "all" | Refusal | undefined } & FromPage)
  | ({ type: "resolve"; ruling: string } & Target & FromPage)
  | ({ type: "snooze"; duration?: number | Refusal | undefined } & Target & FromPage)
  | ({ type: "approve" | "deny"; reason: string } & Target)
  | ({ type: "ask"; question: string } & Target)
  | ({ type: "reopen"; task?: string | Refusal | undefined } & Target)
  | ({ type: "assign"; assignee: string } & Target)
  | ({ type: "priority"; priority: Priority | Refusal } & Target)
  | ({ type: "done" | "cancel"; range?: { first: number; last: number }; outcome?: string } & Target)
  | ({ type: "task"; assignee: string; priority?: string | undefined; words: string } & TaskForm)
  | { type: "cover"; colleague: string; length: string }
  | { type: "pause" | "resume"; agent?: string | undefined; teamOnly?: true | undefined }
  | { type: "why"; subject: string }
  | { type: "board" | "login" | "whoami" | "help" }
>;
export type CommandOf<Type extends Command["type"]> = Command & { readonly type: Type };

/** Who gave a command, and how it came. */
export interface CommandContext {
  readonly ctx: RuleContext;
  readonly by: Handle;
  /** The ids in the message that the command replies to. They are used where it names none. */
  readonly implied: readonly string[];
  readonly cause: Cause;
  /** The room that it was written in, if any. */
  readonly room?: string | null | undefined;
  /** It came in a private message. */
  readonly isPrivate?: boolean | undefined;
  /** When it was written, if it came as a message. */
  readonly writtenAt?: Instant | undefined;
  /** The chat message that it came in. */
  readonly source?: OwnerQuestion["source"];
  /** It came by a page's button or link, and so covers only what that page showed. */
  readonly pressed?: boolean | undefined;
  /** The platform, if it came in a direct message. */
  readonly directOn?: string | undefined;
}

/** The context of a command that is not a message: one from the API, a button or a link. */
export const commandContext = (ctx: RuleContext, by: Handle): CommandContext => ({
  ctx,
  by,
  implied: [],
  cause: { by },
});

/**
 * `changed` is set if the command took effect, and lists the records that it changed. A chat then shows only a
 * reaction, unless `mustBeRead` is set.
 */
export type CommandResult =
  { readonly text: Text; readonly changed?: readonly string[]; readonly mustBeRead?: boolean } | Refusal;

/** The id of this kind in the message that the command replies to, if there is exactly one. */
export function impliedId({ implied }: CommandContext, kind: IdKind): string | undefined {
  const ids = idsOfKind(implied, kind);
  return ids.length === 1 ? ids[0] : undefined;
}
