import { hash } from "node:crypto";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { Handle } from "../../protocols/core/team.ts";
import { isValidToken, LIFETIME_MS, SIGN_IN_TOKENS, tokenIdOf } from "../auth/sign-in-tokens.ts";
import type { Config } from "../config/config.ts";
import type { Engine } from "../engine/engine.ts";
import { peekRecord } from "../store/rows.ts";
import { html, sendHtmlPage } from "./html-page.ts";

/** `return` holds the path that a browser goes on to once it is signed in. */
type Cookie = "session" | "return";

const LOCAL_PATH = /^\/(?![/\\])[!-~]{0,2500}$/;

const isSecure = ({ http }: Config): boolean => /^https:/i.test(http.publicUrl ?? "");

/** Browsers share cookies between the ports of a host, so the name tells one team's server from another's. */
function nameOf(config: Config, cookie: Cookie): string {
  return `${isSecure(config) ? "__Host-" : ""}watchbill-${cookie}-${hash("sha256", config.team.name).slice(0, 8)}`;
}

export function readCookie(config: Config, request: FastifyRequest, cookie: Cookie): string | undefined {
  return new RegExp(`(?:^|; *)${nameOf(config, cookie)}=([\\w-]+)`).exec(request.headers.cookie ?? "")?.[1];
}

/** An empty value deletes it. `Lax`, so that a link from a chat or an app finds the owner signed in. */
export function writeCookie(config: Config, reply: FastifyReply, cookie: Cookie, value: string): void {
  const seconds = value ? LIFETIME_MS[cookie === "session" ? "session" : "link"] / 1000 : 0;
  const attributes = `Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Lax${isSecure(config) ? "; Secure" : ""}`;
  reply.header("set-cookie", `${nameOf(config, cookie)}=${value}; ${attributes}`);
}

/** One of our paths as a browser must ask for it, behind the path of `http.publicUrl` if that has one. */
export function publicPath({ http }: Config, path: string): string {
  return (http.publicUrl ? new URL(http.publicUrl).pathname.replace(/\/$/, "") : "") + path;
}

function isSameOrigin({ http }: Config, { headers, method }: FastifyRequest): boolean {
  const { origin, host, "sec-fetch-site": site } = headers;
  // Following a link changes nothing, and the page that had the link sees nothing of the answer.
  if (method === "GET" && headers["sec-fetch-mode"] === "navigate") return true;
  if (site !== undefined) return site === "same-origin" || site === "none";
  // Over plain HTTP, browsers send Sec-Fetch headers only to loopback. They always give a POST its Origin.
  if (origin === undefined) return true;
  const ours = [host, http.publicUrl && new URL(http.publicUrl).host];
  return URL.canParse(origin) && ours.includes(new URL(origin).host);
}

/** Throws a 403 where another page made the request, even one on another port of this host. */
export function requireSameOrigin(config: Config, request: FastifyRequest): void {
  if (isSameOrigin(config, request)) return;
  const detail = "Another site sent this request. Open the dashboard itself, or use a token.";
  throw Object.assign(new Error(detail), { statusCode: 403 });
}

/** The owner whose session the request carries. It throws on a cross-site request, so a form needs no token of its own. */
export async function sessionOwner(engine: Engine, request: FastifyRequest): Promise<Handle | undefined> {
  const secret = readCookie(engine.config, request, "session");
  if (secret === undefined) return undefined;
  requireSameOrigin(engine.config, request);
  return ownerOfSession(engine, secret);
}

interface SignInPageOptions {
  /** A path of this server's, with any query, that the browser goes on to once it is signed in. */
  readonly returnTo?: string;
  readonly title?: string;
  readonly script?: string;
}

/** Answers with the page that says how to sign in. It tells nothing of the team. */
export function sendSignInPage(config: Config, reply: FastifyReply, options: SignInPageOptions = {}): FastifyReply {
  const { returnTo, title = "Sign in", script } = options;
  if (returnTo && LOCAL_PATH.test(returnTo))
    writeCookie(config, reply, "return", Buffer.from(returnTo).toString("base64url"));
  const body = html`<p>Owners sign in with a link that works once, for ${String(LIFETIME_MS.link / 60_000)} minutes. To get one:</p>
<ul>
<li>send <code>/login</code> to the bot in a direct message (on Slack, <code>!login</code>), or</li>
<li>run <code>watchbill login</code> beside the config.</li>
</ul>
<form method="post" action="${publicPath(config, "/sign-in")}">
<label for="link">Open the link in this browser, or paste it here:</label>
<input id="link" name="token" required autocomplete="off" spellcheck="false"><button>Sign in</button>
</form>`;
  return sendHtmlPage(reply, { title, body, script });
}

/** Where `sendSignInPage` was told to return to, else the dashboard. */
export function returnPath(config: Config, request: FastifyRequest): string {
  const path = Buffer.from(readCookie(config, request, "return") ?? "", "base64url").toString();
  return publicPath(config, LOCAL_PATH.test(path) ? path : "/");
}

/** The owner whose session this is, by the store, so that a standby can tell too. */
async function ownerOfSession(engine: Engine, secret: string): Promise<Handle | undefined> {
  const token = await peekRecord(engine, SIGN_IN_TOKENS, tokenIdOf(secret));
  const valid = token?.kind === "session" && isValidToken({ team: engine.config.team, now: engine.now() }, token);
  return valid ? token.owner : undefined;
}
