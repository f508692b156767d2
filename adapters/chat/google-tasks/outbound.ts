import type { ReadMark } from "../../../protocols/core/chat-event.ts";
import { HOUR } from "../../../protocols/time/duration.ts";
import type { Attempt, CallResult, Failure } from "../../results.ts";
import { BoundedMap } from "../bounded-map.ts";
import type { Outgoing, PostResult } from "../port.ts";
import { type GoogleTask, TasksClient } from "./client.ts";
import { readMarkOf } from "./inbound.ts";
import type { GoogleTasksSetup, Members } from "./platform.ts";
import { formatRef, parseRef } from "./ref.ts";
import { type Rendered, render } from "./render.ts";
import { parseTask } from "./task-message.ts";

const REFEREE_LABEL = "Watchbill";
/** How far Google's clock may be behind ours, for a search. */
const SKEW_MS = HOUR;
/** How long polls allow for the referee to learn of a task that we wrote. */
const CONFIRM_WITHIN_MS = 120_000;
/** Nothing tells us of a send that is given up. One that was forgotten is found by its key, as after a restart. */
export const MOST_OPEN_SENDS = 200;
const ALTERED = "Google Tasks stored other words than were written. Look at the task, and retry if it is spoilt.";

const collapseSpaces = (text: string): string => Buffer.from(text).toString().replace(/\s+/g, " ").trim();
const hasContent = (task: GoogleTask, { title, notes }: Rendered): boolean =>
  collapseSpaces(task.title) === collapseSpaces(title) && collapseSpaces(task.notes) === collapseSpaces(notes);

/** For a write that succeeded, but could not be read back. */
const asUnconfirmed = (failure: Failure): Failure => ({
  ...failure,
  kind: "unknown",
  reason: `A task was written, but could not be read back. ${failure.reason}`,
});

/** Writes tasks, and reads each back. It never completes one. */
export class Outbound {
  readonly #client: TasksClient;
  readonly #members: Members;
  /** Sends that are under way or may have got through, by key, with the task's id once Google has given it. */
  readonly #open = new BoundedMap<{ readonly since: number; id?: string }>(MOST_OPEN_SENDS);
  #marks: { readonly mark: ReadMark; readonly until: number }[] = [];

  constructor({ settings, members }: GoogleTasksSetup) {
    this.#client = new TasksClient(settings);
    this.#members = members;
  }

  /** Whether the task with this key may soon be confirmed, but is not yet. */
  isUnconfirmed(key: string | undefined): boolean {
    const open = key === undefined ? undefined : this.#open.get(key);
    return open !== undefined && Date.now() - open.since < CONFIRM_WITHIN_MS;
  }

  /** The receipts of tasks that had been completed by the time that a retry found them. */
  lateMarks(): ReadMark[] {
    this.#marks = this.#marks.filter(({ until }) => until > Date.now());
    return this.#marks.map(({ mark }) => mark);
  }

  async send(list: string, message: Outgoing, attempt: Attempt): Promise<PostResult> {
    const { key } = attempt;
    const open = this.#open.get(key) ?? { since: Date.now() };
    this.#open.set(key, open);
    const result = await this.#write(list, message, attempt, open);
    const mayExist = !result.ok && (result.kind === "unknown" || (result.kind === "retry" && attempt.maybeSentSince));
    if (!mayExist) this.#open.delete(key);
    return result;
  }

  async #write(
    list: string,
    { text, relay, to = relay?.to ?? [], thread = "", replyTo }: Outgoing,
    { key, maybeSentSince }: Attempt,
    open: { id?: string },
  ): Promise<PostResult> {
    if (maybeSentSince !== undefined) {
      const search = await this.#search(list, key, maybeSentSince, open.id);
      if (!search.ok) return search;
      const mark = search.task && readMarkOf(list, search.task);
      if (mark) this.#marks.push({ mark, until: Date.now() + CONFIRM_WITHIN_MS });
      if (search.task) return { ok: true, ref: formatRef({ list, id: search.task.id }) };
    }
    const headers = {
      from: relay ? this.#label(relay.from) : REFEREE_LABEL,
      to: [...new Set(to.map((handle) => this.#label(handle)))],
      date: new Date().toISOString().replace(/\.\d+/, ""),
      thread,
      replyTo: replyTo === undefined ? "" : parseRef(replyTo).id,
      key,
    };
    const rendered = render(headers, text);
    const made = await this.#client.insert(list, rendered);
    if (!made.ok) return made;
    open.id = made.value.id;
    const ref = { list, id: open.id };
    const stored = await this.#client.get(ref);
    if (!stored.ok) return asUnconfirmed(stored);
    return { ok: true, ref: formatRef(ref), ...(!hasContent(stored.value, rendered) && { warning: ALTERED }) };
  }

  /** The task that an earlier try made, even if it has since been completed, cleared or deleted. */
  async #search(
    list: string,
    key: string,
    since: number,
    id?: string,
  ): Promise<CallResult<{ task?: GoogleTask | undefined }>> {
    // A listing may lag behind a write.
    const known = id === undefined ? undefined : await this.#client.get({ list, id });
    if (known?.ok) return { ok: true, task: known.value };
    if (known && known.kind !== "gone") return known;
    const recent = await this.#client.listChanged(list, since - SKEW_MS, true);
    return recent.ok ? { ok: true, task: recent.value.find((task) => parseTask(task).key === key) } : recent;
  }

  /** Replaces the body, and opens the task again, since its recipient has not read these words. */
  async edit(ref: string, { text, relay }: Outgoing): Promise<CallResult> {
    const where = parseRef(ref);
    const old = await this.#client.get(where);
    if (!old.ok) return old;
    const { key, ...parsed } = parseTask(old.value);
    if (old.value.deleted || key === undefined)
      return { ok: false, kind: "gone", reason: "The task has been deleted, or somebody has rewritten it." };
    const to = relay?.to.length ? relay.to.map((handle) => this.#label(handle)) : parsed.to.split(", ");
    const rendered = render({ ...parsed, to: [...new Set(to)].filter((label) => label !== "all"), key }, text);
    if (hasContent(old.value, rendered)) return { ok: true };
    const patched = await this.#client.patch(where, { ...rendered, status: "needsAction", completed: null });
    if (!patched.ok) return patched;
    const stored = await this.#client.get(where);
    if (!stored.ok) return asUnconfirmed(stored);
    return hasContent(stored.value, rendered) ? { ok: true } : { ok: false, kind: "permanent", reason: ALTERED };
  }

  #label(handle: string): string {
    return this.#members.find((member) => member.handle === handle)?.account ?? handle;
  }
}
