/** The letters that start the ids of each kind of record that people and messages refer to. */
const KINDS = { T: "task", I: "incident", R: "ruling", D: "topic", M: "message", PG: "page" } as const;
export type IdKind = (typeof KINDS)[keyof typeof KINDS];

/** The kind of record that an id names, such as `task` for T1. Undefined for any other text. */
export const kindOfId = (id: string): IdKind | undefined => KINDS[/^([A-Z]+)\d+$/.exec(id)?.[1] as keyof typeof KINDS];

export const numberOfId = (id: string): number => Number(id.replace(/^[A-Z]+/, ""));

export const idsOfKind = (ids: Iterable<string>, kind: IdKind): string[] =>
  [...ids].filter((id) => kindOfId(id) === kind);
