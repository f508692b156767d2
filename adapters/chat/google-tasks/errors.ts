import { parseRetryAfter } from "../../http/post.ts";
import { type Failure, wasNeverSent } from "../../results.ts";

/** The part that we read of an error from Google's client. The rest holds the request, with its secrets. */
interface ClientError {
  readonly code?: unknown;
  readonly response?: {
    readonly status: number;
    readonly headers: Headers;
    readonly data?: { readonly error?: { readonly errors?: readonly { readonly reason?: string }[] } };
  };
}

const QUOTA = /(?:rateLimit|quota|dailyLimit)Exceeded/i;
const QUOTA_WAIT_MS = 30_000;

export const SIGN_IN_REFUSED: Failure = {
  ok: false,
  kind: "permanent",
  unauthorized: true,
  reason:
    "Google refuses the sign-in. Check clientId and clientSecret, and get a new refreshToken: it may have expired or been revoked.",
};

export const GARBLED: Failure = {
  ok: false,
  kind: "unknown",
  reason: "The answer is not one that Google Tasks gives. Check apiRoot, and any proxy.",
};

export const statusOf = (error: unknown): number | undefined => (error as ClientError).response?.status;

/** Why a call to the Tasks API failed. */
export function failureOf(error: unknown): Failure {
  const { code, response } = error as ClientError;
  const failure = (kind: Failure["kind"], reason: string): Failure => ({ ok: false, kind, reason });
  if (!response || response.status < 300) {
    return wasNeverSent(code)
      ? failure("retry", `Google cannot be reached (${code}). Check the network.`)
      : failure("unknown", "Google gave no whole answer.");
  }
  const { status, headers, data } = response;
  const cause = data?.error?.errors?.[0]?.reason ?? "";
  if (status === 429 || QUOTA.test(cause)) {
    const reason = "The Google Tasks quota is spent for now. If that lasts, raise pollSeconds or the project's quota.";
    const retryAfterMs = parseRetryAfter(headers.get("retry-after") ?? "") ?? QUOTA_WAIT_MS;
    return { ...failure("retry", reason), retryAfterMs };
  }
  if (status >= 500 || status === 408) return failure("unknown", `Google answered ${status}.`);
  if (status === 401) return failure("retry", "Google's access token has lapsed, and will be renewed.");
  if (status === 409) return failure("retry", "Google Tasks was busy with another change.");
  if (status === 404) return failure("gone", "Google Tasks has no such list or task. Check the room's list id.");
  if (cause === "accessNotConfigured")
    return failure("permanent", "The Google Tasks API is off. Enable it in the OAuth client's Google Cloud project.");
  if (status === 403)
    return failure("permanent", "Google denies access. Get a refreshToken for https://www.googleapis.com/auth/tasks.");
  const reason = `Google Tasks refused the request (${status}). Check the room's list id, and that the list is not full: it holds 20,000 tasks until the completed ones are cleared.`;
  return failure("permanent", reason);
}

/** Why no access token could be had. The call that needed it was never made. */
export function signInFailureOf(error: unknown): Failure {
  const failure = failureOf(error);
  const refused = statusOf(error) === 401 || failure.kind === "permanent" || failure.kind === "gone";
  return refused ? SIGN_IN_REFUSED : { ...failure, kind: "retry" };
}
