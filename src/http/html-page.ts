import { hash } from "node:crypto";
import type { FastifyInstance, FastifyReply } from "fastify";

/** Markup that is safe to put in a page. Only `html` makes it. */
class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type { Html };

const markupOf = (value: string | Html): string =>
  value instanceof Html ? value.markup : value.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

/** A template in which each string stays text, in an element or in a quoted attribute. */
export function html(parts: TemplateStringsArray, ...values: readonly (string | Html)[]): Html {
  return new Html(String.raw({ raw: parts }, ...values.map(markupOf)));
}

export const joinHtml = (parts: readonly Html[]): Html => new Html(parts.map(markupOf).join(""));

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; background: light-dark(#f5f4f0, #14171c);
  color: light-dark(#1d232b, #e4e7eb); --line: light-dark(#dedcd4, #2e343d); --accent: light-dark(#1f5c8b, #86b9e4) }
main { box-sizing: border-box; width: min(28rem, 100%); margin: 12vh auto 2rem; padding: 1.75rem; overflow-wrap: anywhere;
  background: light-dark(#fff, #1c2027); border: 1px solid var(--line); border-radius: 12px }
header { color: var(--accent); font-weight: 650 }
h1 { font-size: 1.35rem; margin: .75rem 0 .5rem } h2 { font-size: 1rem; margin: 0 }
section { margin: 1rem 0; padding-left: .8rem; border-left: 3px solid var(--line) } section p { margin: .25rem 0 0 }
code { padding: .1em .35em; border: 1px solid var(--line); border-radius: 5px; white-space: nowrap }
ul { padding-left: 1.2rem } li { margin: .5rem 0 } a { color: var(--accent) }
form { display: flex; flex-wrap: wrap; gap: .5rem; margin-top: 1.25rem } label { width: 100% }
input, button { font: inherit; min-height: 44px; box-sizing: border-box; padding: .55rem .9rem; border: 1px solid var(--line); border-radius: 8px }
input { flex: 1; min-width: 0; background: none }
button { cursor: pointer; font-weight: 600; background: var(--accent); color: light-dark(#fff, #10151b); border: 0 }
`;

/**
 * Sends a form once for a double click or a held Enter. The browser would drop the first answer and show the second,
 * which finds a link used up. After a few seconds with no answer, the form can be sent again.
 */
const SUBMIT_ONCE = `let sentAt = -Infinity;
addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < 5000) event.preventDefault();
  else sentAt = event.timeStamp;
});
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
`;

/** Sets the headers of a page that can load only what `allowed`, directives of a Content-Security-Policy, lets it. */
export function setSecurityHeaders(reply: FastifyReply, allowed: string): FastifyReply {
  return reply.headers({
    "content-security-policy": `default-src 'none'; base-uri 'none'; frame-ancestors 'none'; ${allowed}`,
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    // Under `no-referrer` a browser sends a form with the Origin `null`, which would be refused.
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
  });
}

interface HtmlPage {
  readonly title: string;
  readonly body: Html;
  /** A CSP source, beyond this server, to which the page's form may be redirected. */
  readonly formLeadsTo?: string;
  /** A script for the page to run. It must hold nothing that a user wrote. */
  readonly script?: string | undefined;
}

/** Answers with a small page that loads nothing else. */
export function sendHtmlPage(
  reply: FastifyReply,
  { title, body, formLeadsTo = "", script: own = "" }: HtmlPage,
): FastifyReply {
  const script = (body.markup.includes("<form") ? SUBMIT_ONCE : "") + own;
  const page = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>${title} · Watchbill</title>
<style>${new Html(STYLE)}</style>
<main><header>Watchbill</header><h1>${title}</h1>${body}</main>
${script ? html`<script>${new Html(script)}</script>` : ""}</html>`;
  const sourceOf = (code: string): string => `'sha256-${hash("sha256", code, "base64")}'`;
  const allowed = `${script ? `script-src ${sourceOf(script)}; ` : ""}style-src ${sourceOf(STYLE)}; form-action 'self' ${formLeadsTo}`;
  return setSecurityHeaders(reply, allowed).type("text/html; charset=utf-8").send(page.markup);
}

/** Lets the routes of one part take a browser's form, as an object of strings. */
export function acceptForms(app: FastifyInstance): void {
  app.addContentTypeParser("application/x-www-form-urlencoded", { parseAs: "string" }, (_request, body: string, done) =>
    done(null, Object.fromEntries(new URLSearchParams(body))),
  );
}

/** One field of a query or a form. It is empty unless it was given just once. */
export const formField = (fields: unknown, name: string): string => {
  const value = (fields as Record<string, unknown> | null | undefined)?.[name];
  return typeof value === "string" ? value : "";
};
