import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import type { ConnectTarget, Environment, RuntimePlan, TurnRequest } from "./port.ts";

/** Where programs are, and how they reach the network. */
const ALWAYS_KEPT = /^(?:PATH|HOME|(?:HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR))$/i;
const KEPT_ERROR_CHARACTERS = 16_384;

export const homeOf = (env: Environment): string => env.HOME || homedir();

/**
 * The part of a plan that has the server start the runtime for each wake. The server has an environment of its own, so
 * the variables that the runtime needs, those that `isNeeded` picks, are kept from the user's.
 */
export function planUnattendedRuns(
  { env, helper, agent }: ConnectTarget,
  isNeeded: (variable: string) => boolean,
): Pick<RuntimePlan, "wake" | "turnEnv"> & { note: string } {
  const names = Object.keys(env).filter((name) => ALWAYS_KEPT.test(name) || isNeeded(name));
  const command = helper("wake").map((word) => word.replaceAll("${", () => "$${"));
  return {
    wake: { type: "command", command, hearsChat: "never" },
    turnEnv: Object.fromEntries(names.map((name) => [name, env[name]])),
    note: `${agent}'s unattended runs get these variables as they are now: ${names.sort().join(", ")}.`,
  };
}

/**
 * Runs a program that prints a JSON event on each line, until it exits. If `onEvent` returns "stop", the program is
 * ended. Gives a sentence on how it exited, unless that was with status 0.
 */
export async function runWithEvents<Event>(
  { program, folder, env }: TurnRequest,
  args: readonly string[],
  input: string,
  onEvent: (event: Event) => "stop" | undefined,
): Promise<string | undefined> {
  const child = spawn(program, args, { cwd: folder, env });
  let errors = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    errors = (errors + text).slice(-KEPT_ERROR_CHARACTERS);
  });
  // A program that fails at its start does not read its input.
  child.stdin.on("error", () => undefined).end(input);
  createInterface(child.stdout).on("line", (line) => {
    let event: Event;
    try {
      event = JSON.parse(line);
    } catch {
      return;
    }
    if (event && onEvent(event) === "stop") child.kill();
  });
  try {
    const [status, signal] = await once(child, "close");
    const lastLine = errors.trim().split("\n").at(-1);
    return status === 0 ? undefined : `exited with ${signal ?? `status ${status}`}. ${lastLine}`.trim();
  } catch (error) {
    return `cannot be started in ${folder} (${(error as NodeJS.ErrnoException).code}). Run \`watchbill connect\` again.`;
  }
}
