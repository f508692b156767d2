/** What is counted for each agent. Every response is one entry, either `onTime` or `late`. */
export const MEASURES = [
  "done",
  "onTime",
  "late",
  "breaches",
  "stalls",
  "standupsKept",
  "standupsMissed",
  "pages",
  "turns",
  "tokens",
] as const;
export type Measure = (typeof MEASURES)[number];
