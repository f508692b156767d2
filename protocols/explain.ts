import { readThread, threadSubject } from "./conversations/threads.ts";
import type { Desk } from "./desk.ts";
import type { JournalEntry } from "./journal.ts";
import { noteSubject, pathOfSubject } from "./knowledge/note.ts";
import { pathFault } from "./knowledge/path.ts";
import { handleOf } from "./names.ts";
import { isRefusal, type Refusal, refuse } from "./refusal.ts";
import { agentState } from "./standups/earshot.ts";
import type { Handle } from "./team.ts";
import { mayRead, mayReadNoteHistory } from "./visibility/readers.ts";
import { stringFor } from "./visibility/withholding.ts";
import { named, quoted } from "./words.ts";

const MOST_ENTRIES = 200;

export interface Story {
  readonly id: string;
  /** What it is, and how it stands. */
  readonly title: string;
  /** The latest reasons, oldest first. */
  readonly entries: JournalEntry[];
}

function titleOf({ records }: Desk, id: string): string | undefined {
  switch (id[0]) {
    case "T": {
      const task = records.tasks.get(id);
      return (
        task &&
        `${named(task)} (${task.priority}, ${task.from} to ${task.assignee ?? "anyone"}) is ${task.status.replace("_", " ")}`
      );
    }
    case "I": {
      const incident = records.incidents.get(id);
      return incident && `${id} is ${incident.status} · ${incident.summary}`;
    }
    case "R": {
      const ruling = records.rulings.get(id);
      return ruling && `${id} is a ruling from the owner ${ruling.by}: ${quoted(ruling.text, 3000)}`;
    }
    case "D": {
      const topic = records.topics.get(id);
      return topic && `${id} ${quoted(topic.subject)} is ${topic.closedAt === undefined ? "open" : "closed"}`;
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

function subjectOf(desk: Desk, typed: string): { id: string; title: string | undefined } {
  const { records, team } = desk;
  const handle = handleOf(desk, typed);
  if (/^[TIRDM]\d{1,9}$/i.test(typed)) {
    const id = typed.toUpperCase();
    const title = titleOf(desk, id);
    if (title) return { id, title };
  }
  if (handle)
    return { id: handle, title: `${handle} is ${team.agents.has(handle) ? agentState(desk, handle) : "an owner"}` };
  const path = pathOfSubject(typed.normalize());
  if (path && !pathFault(path)) {
    const note = records.notes.get(path);
    const state = note ? `at version ${note.version}` : records.deletedNotes.get(path) && "deleted";
    return { id: noteSubject(path), title: state && `Note ${quoted(path)} is ${state}` };
  }
  const hearing = records.hearing.open(typed.toLowerCase());
  if (hearing) return { id: hearing.id, title: `${hearing.id} is ${hearing.state.replace("-", " ")}` };
  const thread = /^[^\p{C}]{1,110}$/u.test(typed) ? records.threads.get(typed.replace(/^thread:/, "")) : undefined;
  return { id: threadSubject(thread?.id ?? ""), title: thread && `Thread ${quoted(thread.id)} is ${thread.state}` };
}

/** How a task, incident, ruling, topic, message, thread, member or platform came to be as it is, in the words that `viewer` may read. */
export function explain(desk: Desk, viewer: Handle, typed: string): Story | Refusal {
  const { id, title } = subjectOf(desk, typed.trim());
  const { messages, notes, journal } = desk.records;
  const path = pathOfSubject(id);
  const hidden =
    (id.startsWith("M") && !mayRead(desk, viewer, id)) ||
    (path !== undefined && !mayReadNoteHistory(desk, viewer, notes.get(path)));
  if (!title || hidden)
    return refuse(
      "not-found",
      `Nothing is known as ${quoted(typed, 40)}. Give an id such as T1, I1 or R1, or an agent's name.`,
    );
  const prefix = threadSubject("");
  const thread = id.startsWith(prefix) && readThread(desk, viewer, id.slice(prefix.length), { limit: 0 });
  if (isRefusal(thread)) return thread;

  const entries = journal.last(`${id}/`, MOST_ENTRIES);
  const causes = messages.getAll(entries.map(({ message }) => message ?? "M0"));
  const shown = entries.map((entry, i) => {
    const cause = causes[i];
    // An owner's command is as public as the record that it changes, wherever it was given.
    const sources = entry.message === undefined || cause?.obeyed ? [id] : [id, entry.message];
    return { ...entry, detail: stringFor(desk, viewer, entry.detail, sources) };
  });
  return { id, title: stringFor(desk, viewer, title), entries: shown };
}
