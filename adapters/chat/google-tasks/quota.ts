import { DAY, SECOND } from "../../../protocols/time/duration.ts";

/** Half of Google's usual quota of 50,000 calls a day. Writes may take the other half. */
const MOST_POLLS = 25_000;
const USUAL_POLL_SECONDS = 15;

/** The shortest interval at which so many lists can be polled all day. */
export const leastPollSeconds = (lists: number): number => Math.ceil((lists * DAY) / SECOND / MOST_POLLS);

export const defaultPollSeconds = (lists: number): number => Math.max(USUAL_POLL_SECONDS, leastPollSeconds(lists));
