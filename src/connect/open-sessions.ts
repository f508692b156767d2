import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { createConnection, createServer, type Server } from "node:net";
import { text as readAll } from "node:stream/consumers";
import { SESSION_ANSWERS_WITHIN_MS } from "../../adapters/runtimes/port.ts";
import { sessionsFolder } from "../connections/connection-file.ts";

/*
 * How a wake reaches an open session. The session's hook listens on the socket `PID.session`, named for the session's
 * process, and exits when a wake sends it a line. The wake then listens on `PID.wake`, where later hooks say what the
 * session did. The hook never asks the server, so pauses and budgets hold for a session as they do for any wake.
 */

const WATCH_MS = 500;
/** A turn that ends without a check-in may have begun before the wake, so the next one gets this long. */
const NEXT_TURN_WITHIN_MS = 60_000;

/** What is read of a hook's input. */
export interface HookEvent {
  readonly hook_event_name: string;
  readonly error?: string | undefined;
  readonly last_assistant_message?: string | undefined;
}

/** A socket's path can have only about 100 bytes, so each is named from inside the folder. */
function enterSessionsFolder(file: string): void {
  mkdirSync(sessionsFolder(file), { recursive: true, mode: 0o700 });
  process.chdir(sessionsFolder(file));
}

/** Says whether anything listens there. */
function send(socket: string, line: string): Promise<boolean> {
  return new Promise((resolve) => {
    createConnection(socket)
      .on("error", () => resolve(false))
      .on("close", (failed) => resolve(!failed))
      .resume()
      .end(line);
  });
}

/** Listens for lines, unless another process already does. A socket that a killed process left is replaced. */
async function listen(socket: string, onLine: (line: string) => void): Promise<Server | undefined> {
  const server = createServer(async (peer) => {
    const line = await readAll(peer).catch(() => "");
    if (line) onLine(line);
  });
  const start = (): Promise<Server | undefined> =>
    once(server.listen(socket), "listening").then(
      () => server,
      () => undefined,
    );
  if (await start()) return server;
  if (await send(socket, "")) return undefined;
  rmSync(socket, { force: true });
  return start();
}

/** Runs as a hook. Gives a wake's line, or undefined if the session has a listener, has ended, or is disconnected. */
export async function listenInSession(file: string, event: HookEvent): Promise<string | undefined> {
  const session = Number(process.env.WATCHBILL_SESSION);
  const isOpen = (): boolean => process.ppid === session && existsSync(file);
  if (!isOpen()) return undefined;
  enterSessionsFolder(file);
  let finish: (line?: string) => void = () => {};
  const finished = new Promise<string | undefined>((resolve) => {
    finish = resolve;
  });
  // It listens first, so that the next wake finds it. After a failed turn it does not: the retry is better made afresh.
  const server = event.hook_event_name === "StopFailure" ? undefined : await listen(`${session}.session`, finish);
  await send(`${session}.wake`, JSON.stringify(event));
  if (!server) return undefined;
  const watch = setInterval(() => isOpen() || finish(), WATCH_MS);
  process.on("SIGTERM", () => finish()).on("SIGHUP", () => finish());
  const line = await finished;
  clearInterval(watch);
  server.close();
  return line;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

type SessionAnswer = { readonly failure?: string } | undefined;

async function wakeSession(pid: number, line: string): Promise<SessionAnswer | "not listening"> {
  let finish: (answer?: SessionAnswer) => void = () => {};
  const finished = new Promise<SessionAnswer>((resolve) => {
    finish = resolve;
  });
  let giveUpAt = performance.now() + SESSION_ANSWERS_WITHIN_MS;
  const server = await listen(`${pid}.wake`, (json) => {
    const { hook_event_name: name, error, last_assistant_message: words }: HookEvent = JSON.parse(json);
    if (name === "PostToolUse") finish({});
    if (name === "StopFailure") finish({ failure: `failed in its open session: ${words || error}` });
    if (name === "Stop") giveUpAt = Math.min(giveUpAt, performance.now() + NEXT_TURN_WITHIN_MS);
  });
  const watch = setInterval(() => (isRunning(pid) && performance.now() < giveUpAt) || finish(), WATCH_MS);
  try {
    return (await send(`${pid}.session`, line)) ? await finished : "not listening";
  } finally {
    clearInterval(watch);
    server?.close();
  }
}

/**
 * Wakes the open session whose listener is the newest, and waits until its model uses a tool of Watchbill's or fails. Gives
 * undefined if no session is open, or if it closes or does not answer.
 */
export async function wakeOpenSession(file: string, line: string): Promise<SessionAnswer> {
  enterSessionsFolder(file);
  const startOf = (socket: string): number => statSync(socket, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const sockets = readdirSync(".").filter((name) => name.endsWith(".session"));
  for (const socket of sockets.sort((a, b) => startOf(b) - startOf(a))) {
    const answer = await wakeSession(Number.parseInt(socket, 10), line);
    if (answer !== "not listening") return answer;
    rmSync(socket, { force: true });
  }
  return undefined;
}
