import { z } from "zod";
import type { Store, StoreReader, Write } from "../../adapters/store/port.ts";
import { CLOSED, OPEN } from "../../protocols/ledger/table.ts";
import { checkRecord, InvalidRecord } from "../../protocols/ledger/validation.ts";
import { readPages } from "./rows.ts";

/**
 * Format 1 kept no list of readers, so the records that it made from private messages would stay public. This gives them
 * their readers. Where retention has removed what would tell whether a record was private, only its parties and the
 * owners may read it. This needs several tables at once, so it is not a `MigrationStep`. Like one, it
 * imports no rules.
 */

type Target = StoreReader & Pick<Store, "commit">;
type Readers = readonly string[];

const strings = z.array(z.string());
const anyRecord = z.record(z.string(), z.unknown());

/** The fields that are used here, of any table. */
const fieldsSchema = z.object({
  id: z.string(),
  from: z.string().default(""),
  role: z.string().optional(),
  room: z.string().nullish(),
  thread: z.string().optional(),
  obeyed: z.boolean().optional(),
  message: z.string().optional(),
  incident: z.string().optional(),
  text: z.string().default(""),
  detail: z.string().default(""),
  cause: z.string().default(""),
  sides: z.array(z.object({ agent: z.string(), points: z.array(z.object({ message: z.string() })) })).default([]),
  to: strings.default([]),
  about: strings.default([]),
  members: strings.default([]),
  parties: strings.default([]),
  tasks: strings.default([]),
  readers: strings.optional(),
  applied: z.array(z.object({ made: z.string().optional() })).default([]),
});
type Fields = z.infer<typeof fieldsSchema>;

/** Visits each sound record under a table's name or a longer prefix, and stores the fields that `visit` gives. */
async function update(store: Target, prefix: string, visit: (record: Fields) => object | undefined): Promise<void> {
  for (const state of [CLOSED, OPEN]) {
    for await (const rows of readPages(store, `${state}${prefix}`)) {
      const writes = rows.flatMap(([key, json]): Write[] => {
        const record = checkRecord(anyRecord, key, json);
        const fields = record instanceof InvalidRecord ? undefined : fieldsSchema.safeParse(record).data;
        const changes = fields && visit(fields);
        return changes ? [[key, JSON.stringify({ ...record, ...changes })]] : [];
      });
      if (writes.length > 0) await store.commit(writes);
    }
  }
}

/** Can be run again after a kill: it changes only what it has not changed yet. */
export async function restrictFormat1Records(store: Target): Promise<void> {
  const members = new Map<string, Readers>();
  const readersOf = new Map<string, Readers>();
  /** The private messages, and the records that they made. */
  const bornPrivate = new Set<string>();
  const narrow = (id: string, readers: Readers | undefined): void => {
    if (readers) readersOf.set(id, readersOf.get(id)?.filter((each) => readers.includes(each)) ?? readers);
  };
  const readersFor = ({ id, readers }: Fields): { readers: Readers } | undefined => {
    const found = readersOf.get(id);
    return found && !readers ? { readers: found } : undefined;
  };

  /** The messages, tasks, topics and incidents that retention has left. */
  const stored = new Set<string>();
  const isGone = (id: string | undefined): boolean => id !== undefined && !stored.has(id);
  /** The rulings that an owner is known to have written in a room. */
  const givenInRoom = new Set<string>();

  await update(store, "thread/", (thread) => void members.set(thread.id, thread.members));
  await update(store, "message/", ({ id, from, role, room, thread, obeyed, to, about, applied }) => {
    stored.add(id);
    const isPrivate = room === null || thread !== undefined;
    if (!isPrivate && role === "owner") for (const record of about) if (record.startsWith("R")) givenInRoom.add(record);
    // A ruling's inbox message changes no record. An owner's command is as public as the record that it changes.
    if (!isPrivate || role === "referee" || obeyed || applied.length === 0) return undefined;
    const audience = [...new Set([from, ...to, ...(members.get(thread ?? "") ?? [])])];
    for (const record of about) narrow(record, audience);
    for (const record of [id, ...applied.flatMap(({ made }) => made ?? [])]) bornPrivate.add(record);
    return undefined;
  });

  // A record's journal lasts as long as the record, and names each message that made it or put words into it.
  const madeByGone = new Set<string>();
  const quotesGone = new Set<string>();
  let previous: string | undefined;
  for (const series of ["T", "I", "D"]) {
    await update(store, `journal/${series}`, ({ id, message, detail }) => {
      const subject = id.slice(0, id.lastIndexOf("/"));
      if (isGone(message) && subject !== previous) madeByGone.add(subject);
      if (isGone(message) && detail.includes("“")) quotesGone.add(subject);
      previous = subject;
      return undefined;
    });
  }
  const hasGoneSource = (id: string): boolean => madeByGone.has(id) || quotesGone.has(id);

  const hasPrivateTitle = new Set<string>();
  await update(store, "task/", (task) => {
    const { id, message } = task;
    stored.add(id);
    const isUnknown = madeByGone.has(id) || isGone(message);
    // Those whom a task is from or for can always read it, so they need no place in the list.
    if (isUnknown || quotesGone.has(id)) narrow(id, []);
    const isPrivate = isUnknown || bornPrivate.has(id) || bornPrivate.has(message ?? "");
    if (isPrivate) hasPrivateTitle.add(id);
    const change = readersFor(task);
    return change && { ...change, publicTitle: isPrivate ? undefined : true };
  });
  await update(store, "topic/", (topic) => {
    const { id, sides } = topic;
    stored.add(id);
    const agents = sides.map(({ agent }) => agent);
    const messages = sides.flatMap(({ points }) => points.map(({ message }) => message));
    if (hasGoneSource(id) || messages.some(isGone)) narrow(id, agents);
    return readersFor(topic);
  });
  await update(store, "incident/", (incident) => {
    const { id, cause, tasks, parties } = incident;
    stored.add(id);
    if (hasGoneSource(id) || [...tasks, ...(cause.match(/\bD\d+\b/g) ?? [])].some(isGone)) narrow(id, parties);
    return readersFor(incident);
  });

  // An incident about a private task, dispute or thread is private by rule, but its ruling needs a list of readers.
  await update(store, "topic/", ({ id, incident }) => void (incident && narrow(incident, readersOf.get(id))));
  await update(store, "incident/", ({ id, thread, parties, tasks }) => {
    if (thread !== undefined) narrow(id, parties);
    for (const task of tasks) narrow(id, readersOf.get(task));
    return undefined;
  });
  // Rulings are kept for ever, so most old ones have outlasted their incident and their message.
  await update(store, "ruling/", (ruling) => {
    const { id, incident, parties } = ruling;
    const isUnknown = incident === undefined ? !givenInRoom.has(id) : isGone(incident);
    const matter = readersOf.get(incident ?? id) ?? (isUnknown ? [] : undefined);
    if (matter) readersOf.set(id, [...new Set([...matter, ...parties])]);
    return readersFor(ruling);
  });

  // Every member reads the referee's notes, which quoted rulings and the titles of tasks.
  for (const table of ["note-text", "past-text"]) {
    await update(store, `${table}/watchbill/`, ({ id, text }) => {
      const ruling = /^watchbill\/rulings\/(R\d+)\.md/.exec(id)?.[1];
      const shown =
        ruling && readersOf.has(ruling)
          ? text.replace(/^> [\s\S]*/m, `This ruling is private. Its parties can look it up as ${ruling}.\n`)
          : text.replace(/\b(T\d+) “[^”\n]*”/g, (whole, task) =>
              hasPrivateTitle.has(task) ? `${task} (private)` : whole,
            );
      return shown === text ? undefined : { text: shown };
    });
  }
}
