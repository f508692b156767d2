/** Why a call to the outside world failed. Adapters classify; only the outbox retries. */
export interface Failure {
  readonly ok: false;
  /**
   * - `retry`: it did not happen, and may work later.
   * - `unknown`: it may have happened (a timeout, a dropped response, a 5xx).
   * - `gone`: the message to edit, pin or react to no longer exists.
   * - `permanent`: it will not work until somebody changes something.
   */
  readonly kind: "retry" | "unknown" | "gone" | "permanent";
  /** One line with the cause and, where known, the cure. Never a secret or a message body. */
  readonly reason: string;
  /** The end of a program's error output. It may hold secrets: mask it before showing it, and never log it. */
  readonly output?: string | undefined;
  readonly retryAfterMs?: number | undefined;
  /** Our credentials were refused, so the same call will work once they are corrected. */
  readonly unauthorized?: true;
  /** A wake reached the agent's runtime, and the turn that it started failed. */
  readonly turnFailed?: true;
}

export type CallResult<Value extends object = object> = ({ readonly ok: true } & Value) | Failure;

/** Whether the same call may work later, with nothing changed. */
export const isTransient = ({ kind }: Pick<Failure, "kind">): boolean => kind === "retry" || kind === "unknown";

const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|UNABLE_TO_VERIFY/;

/** Whether a network error with this code comes before any byte of a request is sent. */
export const wasNeverSent = (code: unknown): boolean => typeof code === "string" && NEVER_SENT.test(code);

/** One try at one delivery. */
export interface Attempt {
  /** The same for every try at this delivery, and unique across stores: at most 25 letters, digits and dashes. */
  readonly key: string;
  /** Set where an earlier try may have got through: when the delivery was queued, to bound a search for it. */
  readonly maybeSentSince?: number | undefined;
}

/** The result of one set-up check. */
export type Finding =
  | { readonly status: "ok"; readonly what: string }
  | { readonly status: "warn" | "fail"; readonly what: string; readonly cure: string };

export const ok = (what: string): Finding => ({ status: "ok", what });
export const warn = (what: string, cure: string): Finding => ({ status: "warn", what, cure });
export const fail = (what: string, cure: string): Finding => ({ status: "fail", what, cure });
