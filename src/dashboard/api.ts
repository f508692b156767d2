import { useEffect, useRef, useState } from "preact/hooks";
import { requestFor } from "../client/http-client.ts";
import type { Input, Output } from "../operations/catalogue.ts";
import { WatchbillError } from "../operations/problem.ts";
import { type OperationName, ROUTES } from "../operations/routes.ts";
import { drafts, setDraft } from "./drafts.ts";
import { Observable } from "./observable.ts";

const ANSWER_WITHIN_MS = 10_000;
const NO_ANSWER = "Watchbill is not answering.";

/** Rises when this page has changed something, or become visible again, so that all data is fetched again. */
const refreshes = new Observable(0);
const refresh = (): void => refreshes.set(refreshes.value + 1);
document.addEventListener("visibilitychange", () => document.hidden || refresh());

export interface ActionResult {
  readonly text: string;
  readonly failed?: boolean;
  /** It holds a warning, so it stays until it is dismissed, as a failure does. */
  readonly stays?: boolean;
  /** The action that takes it back. */
  readonly undo?: Action | undefined;
  /** The form or control whose action failed. Its next success takes the failure away. */
  readonly source?: unknown;
}

/** It gives the words to show. To fail, it throws. */
export type Action = () => Promise<string | ActionResult>;

/** Every failure and warning that has not been dismissed, and the last success. */
export const results = new Observable<readonly ActionResult[]>([]);
export const dismissResult = (result: ActionResult): void =>
  results.set(results.value.filter((each) => each !== result));

function showResult(result: ActionResult): void {
  const isKept = (each: ActionResult): boolean =>
    each.text !== result.text && Boolean(each.failed || each.stays || result.failed);
  results.set([...results.value.filter(isKept), result]);
}

const FIELD_LABELS = new Map([
  ["since", "From"],
  ["until", "To"],
]);

/** The API's errors put a field's name in backticks. Words in quotation marks are the user's own, and stay as they are. */
const withScreenNames = (detail: string): string =>
  detail.replace(/“[^”]*”|`(\w+)`/g, (whole, name?: string) => (name ? (FIELD_LABELS.get(name) ?? name) : whole));

/** Performs an operation as the owner who is signed in. It rejects only with a `WatchbillError`. */
export async function callApi<Name extends OperationName>(operation: Name, input: Input<Name>): Promise<Output<Name>> {
  const { url, body = null } = requestFor(new URL(".", location.href), operation, input);
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  const headers = body ? { "content-type": "application/json" } : {};
  const response = await fetch(url, { method: ROUTES[operation][0], headers, body, signal }).catch(() => undefined);
  const data = await response?.json().catch(() => undefined);
  if (response?.ok && data) return data;
  throw new WatchbillError({ status: response?.status ?? 0, detail: withScreenNames(data?.detail ?? NO_ANSWER) });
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

/**
 * Runs an action and shows the words that it gives, or why it failed. While one runs, a second press does nothing.
 * A form that can be hidden and shown again gives its name, so that it still counts as the same form.
 */
export function useAction(form?: string): (action: Action) => Promise<void> {
  const running = useRef(false);
  const source = form ?? running;
  return async (action) => {
    if (running.current) return;
    running.current = true;
    try {
      const done = await action();
      results.set(results.value.filter((each) => each.source !== source));
      showResult(typeof done === "string" ? { text: done } : done);
    } catch (error) {
      showResult({ text: (error as Error).message, failed: true, source });
    }
    running.current = false;
    refresh();
  };
}

export type TypedCommand = Exclude<Input<"command">["command"], string>;

/** Gives one of the owners' commands, and returns its answer. */
export const sendCommand = async (command: TypedCommand | string): Promise<string> =>
  (await callApi("command", { command })).text;

/** Forgets half-typed text, and offers to bring it back. */
export function discardDraft(name: string): void {
  const text = drafts.value[name];
  setDraft(name, undefined);
  const undo: Action = async () => {
    // What was typed since is kept too.
    const since = drafts.value[name];
    setDraft(name, since && since !== text ? `${text}\n${since}` : text);
    return "Your text is back.";
  };
  showResult({ text: "Discarded your text.", undo });
}
