import { agentStateOf } from "../context/availability.ts";
import { quote, taskLabel } from "../context/formatting.ts";
import { handleOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { readThread } from "../conversations/threads.ts";
import { kindOfId } from "../core/ids.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import { findPathError } from "../notes/path.ts";
import type { JournalEntry } from "../records/journal.ts";
import { noteSubject, pathOfSubject } from "../records/note.ts";
import { TEAM_SUBJECT, WHOLE_TEAM } from "../records/pause.ts";
import { routineSubject } from "../records/routine.ts";
import { tableOfId } from "../records/table-of-id.ts";
import { threadSubject } from "../records/thread.ts";
import { mayRead, mayReadNoteHistory } from "../visibility/readers.ts";
import { redactString } from "../visibility/redaction.ts";
import { explainStandup, workEntriesOf } from "./agent-work.ts";

const MOST_ENTRIES = 200;

export interface Explanation {
  readonly id: string;
  /** One line that names the subject and gives its state. */
  readonly title: string;
  /** The latest reasons, oldest first. */
  readonly entries: JournalEntry[];
}

const numberOf = ({ id }: JournalEntry): number => Number(id.slice(id.lastIndexOf("/J") + 2));

function titleOf({ records }: RuleContext, id: string): string | undefined {
  switch (kindOfId(id)) {
    case "task": {
      const task = records.tasks.get(id);
      return (
        task &&
        `${taskLabel(task)} (${task.priority}, ${task.from} to ${task.assignee ?? "anyone"}) is ${task.status.replace("_", " ")}`
      );
    }
    case "incident": {
      const incident = records.incidents.get(id);
      return incident && `${id} is ${incident.status} · ${incident.summary}`;
    }
    case "ruling": {
      const ruling = records.rulings.get(id);
      return ruling && `${id} is a ruling from the owner ${ruling.by}: ${quote(ruling.text, 3000)}`;
    }
    case "topic": {
      const topic = records.topics.get(id);
      return topic && `${id} ${quote(topic.subject)} is ${topic.closedAt === undefined ? "open" : "closed"}`;
    }
    default: {
      const message = records.messages.get(id);
      const effect = message?.noise
        ? "was noise"
        : message?.about.length
          ? `concerns ${message.about.join(", ")}`
          : "changed nothing";
      return (
        message &&
        `${id} from ${message.role === "stranger" ? "a stranger" : message.from} ${message.settling ? "is still settling" : effect}`
      );
    }
  }
}

function subjectOf(ctx: RuleContext, typed: string): { id: string; title: string | undefined } {
  const { records, team } = ctx;
  const handle = handleOf(ctx, typed);
  const id = typed.toUpperCase();
  const title = id.length <= 10 && tableOfId(records, id) && titleOf(ctx, id);
  if (title) return { id, title };
  if (handle)
    return { id: handle, title: `${handle} is ${team.agents.has(handle) ? agentStateOf(ctx, handle) : "an owner"}` };
  if (typed.toLowerCase() === TEAM_SUBJECT)
    return { id: TEAM_SUBJECT, title: `The team is ${records.pauses.getOpen(WHOLE_TEAM) ? "paused" : "not paused"}` };
  const routine = team.routines?.get(typed.toLowerCase().replace(routineSubject(""), ""));
  if (routine)
    return {
      id: routineSubject(routine.name),
      title: `The routine ${routine.name} hands ${routine.to} ${quote(routine.task)}`,
    };
  const path = pathOfSubject(typed.normalize());
  if (path && !findPathError(path)) {
    const note = records.notes.get(path);
    const state = note ? `at version ${note.version}` : records.deletedNotes.get(path) && "deleted";
    return { id: noteSubject(path), title: state && `Note ${quote(path)} is ${state}` };
  }
  const platform = records.platformStatus.getOpen(typed.toLowerCase());
  if (platform) return { id: platform.id, title: `${platform.id} is ${platform.state.replace("-", " ")}` };
  const thread = /^[^\p{C}]{1,110}$/u.test(typed) ? records.threads.get(typed.replace(/^thread:/, "")) : undefined;
  return { id: threadSubject(thread?.id ?? ""), title: thread && `Thread ${quote(thread.id)} is ${thread.state}` };
}

/** How a task, incident, ruling, topic, message, thread, member or platform came to be as it is, in the words that `viewer` may read. */
export function explain(ctx: RuleContext, viewer: Handle, typed: string): Explanation | Refusal {
  const { id, title } = subjectOf(ctx, typed.trim());
  const standup = title === undefined && explainStandup(ctx, viewer, typed.trim().toUpperCase());
  if (standup) return standup;
  const { messages, notes, journal } = ctx.records;
  const path = pathOfSubject(id);
  const hidden =
    (kindOfId(id) === "message" && !mayRead(ctx, viewer, id)) ||
    (path !== undefined && !mayReadNoteHistory(ctx, viewer, notes.get(path)));
  if (!title || hidden)
    return refuse(
      "not-found",
      `Nothing is called ${quote(typed, 40)}. Give an id such as T1, I1 or R1, or an agent's name.`,
    );
  const prefix = threadSubject("");
  const thread = id.startsWith(prefix) && readThread(ctx, viewer, id.slice(prefix.length), { limit: 0 });
  if (isRefusal(thread)) return thread;

  const entries = journal.lastClosed(`${id}/`, MOST_ENTRIES);
  const causes = messages.getAll(entries.map(({ message }) => message ?? "M0"));
  const shown = entries.map((entry, i) => {
    const cause = causes[i];
    // Whoever may read the record may read an owner's command about it, even one given in private.
    const sources = entry.message === undefined || cause?.obeyed ? [id] : [id, entry.message];
    return { ...entry, detail: redactString(ctx, viewer, entry.detail, sources) };
  });
  const work = ctx.team.agents.has(id) ? workEntriesOf(ctx, viewer, id, MOST_ENTRIES) : [];
  const all = [...shown, ...work].sort((a, b) => numberOf(a) - numberOf(b)).slice(-MOST_ENTRIES);
  return { id, title: redactString(ctx, viewer, title), entries: all };
}
