// Apart from the note's schema, so that the dashboard can use these without bundling zod.

export const ITEM_STATES = ["draft", "ready", "claimed", "done"] as const;
export type ItemState = (typeof ITEM_STATES)[number];
