import { type Finding, fail } from "../../adapters/results.ts";

export { fail, ok, warn } from "../../adapters/results.ts";

/** The findings on one subject. */
export interface FindingSection {
  readonly title: string;
  readonly findings: readonly Finding[];
}

export const USUAL_TIMEOUT_SECONDS = 30;

const LONGEST_SECONDS = 3600;

export function checkTimeout(seconds: number | undefined): void {
  if (seconds === 0 || (seconds ?? 0) > LONGEST_SECONDS)
    throw new Error(`--timeout is out of range. Give from 1 to ${LONGEST_SECONDS} seconds.`);
}

export const anyFailed = (findings: readonly Finding[]): boolean => findings.some(({ status }) => status === "fail");

/** Runs a check. One that throws, or outlasts `seconds`, has failed. */
export function runCheck(subject: string, seconds: number, check: () => Promise<Finding[]>): Promise<Finding[]> {
  return new Promise((resolve) => {
    const cure = "Check the network, and its address in the config.";
    const timer = setTimeout(resolve, seconds * 1000, [fail(`${subject} gave no answer in ${seconds} s`, cure)]);
    check()
      .then(resolve, (error: Error) => resolve([fail(`${subject} could not be checked`, error.message)]))
      .finally(() => clearTimeout(timer));
  });
}

export const ONLY_ADDRESSED =
  "Bots have been heard only when they addressed Watchbill, which does not prove that their other messages arrive";
