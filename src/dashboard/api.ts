import { useEffect, useRef, useState } from "preact/hooks";
import { requestFor } from "../client/http-client.ts";
import type { Input, Output } from "../operations/catalogue.ts";
import { WatchbillError } from "../operations/problem.ts";
import { type OperationName, ROUTES } from "../operations/routes.ts";
import { Observable } from "./observable.ts";

const ANSWER_WITHIN_MS = 10_000;
const NO_ANSWER = "Watchbill is not answering.";

/** Rises when this page has changed something, or become visible again, so that all data is fetched again. */
const refreshes = new Observable(0);
const refresh = (): void => refreshes.set(refreshes.value + 1);
document.addEventListener("visibilitychange", () => document.hidden || refresh());

/** The outcome of the last action. */
export const toast = new Observable<{ text: string; failed: boolean } | undefined>(undefined);

/** Performs an operation as the owner who is signed in. It rejects only with a `WatchbillError`. */
export async function callApi<Name extends OperationName>(operation: Name, input: Input<Name>): Promise<Output<Name>> {
  const { url, body = null } = requestFor(new URL(".", location.href), operation, input);
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  const headers = body ? { "content-type": "application/json" } : {};
  const response = await fetch(url, { method: ROUTES[operation][0], headers, body, signal }).catch(() => undefined);
  const data = await response?.json().catch(() => undefined);
  if (response?.ok && data) return data;
  throw new WatchbillError({ status: response?.status ?? 0, detail: data?.detail ?? NO_ANSWER });
}

interface Polled<T> {
  /** The last answer. It stays while later calls fail. */
  readonly data?: T | undefined;
  readonly error?: WatchbillError | undefined;
}

/** An operation's answer, asked for again every so often. A hidden page asks far less often. */
export function usePolling<Name extends OperationName>(
  operation: Name,
  input: Input<Name>,
  everyMs = 2000,
): Polled<Output<Name>> {
  const [live, setLive] = useState<Polled<Output<Name>>>({});
  const question = JSON.stringify(input);
  useEffect(() => {
    let timer: number | undefined;
    let latest = 0;
    const poll = async (): Promise<void> => {
      const request = ++latest;
      clearTimeout(timer);
      const answer = await callApi(operation, JSON.parse(question)).then(
        (data) => ({ data, error: undefined }),
        (error: WatchbillError) => ({ error }),
      );
      if (request !== latest) return;
      setLive((before) => ({ ...before, ...answer }));
      timer = window.setTimeout(poll, document.hidden ? 30_000 : everyMs);
    };
    void poll();
    const unsubscribe = refreshes.subscribe(poll);
    return () => {
      latest++;
      clearTimeout(timer);
      unsubscribe();
    };
  }, [operation, question, everyMs]);
  return live;
}

/** Runs an action and shows the words that it gives, or why it failed. While one runs, a second press does nothing. */
export function useAction(): (action: () => Promise<string>) => Promise<void> {
  const running = useRef(false);
  return async (action) => {
    if (running.current) return;
    running.current = true;
    try {
      toast.set({ text: await action(), failed: false });
    } catch (error) {
      toast.set({ text: (error as Error).message, failed: true });
    }
    running.current = false;
    refresh();
  };
}

export type TypedCommand = Exclude<Input<"command">["command"], string>;

/** Gives one of the owners' commands, and returns its answer. */
export const sendCommand = async (command: TypedCommand | string): Promise<string> =>
  (await callApi("command", { command })).text;
