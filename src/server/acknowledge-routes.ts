import type { FastifyReply, FastifyRequest } from "fastify";
import { joinList } from "../../protocols/context/formatting.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import type { LinkedIncident } from "../auth/acknowledge-link.ts";
import type { RouteGroup } from "../http/context.ts";
import { acceptForms, formField, type Html, html, joinHtml, sendHtmlPage } from "../http/html-page.ts";
import { sendProblem } from "../http/problems.ts";
import { Unavailable } from "../store/unavailable.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** This route reads no cookie, and its URL is the whole credential, so a page on any site may call it. */
    anyOrigin?: boolean;
  }
}

const ANY_ORIGIN = { config: { anyOrigin: true } };

const BAD_LINK = "That link has expired, or is not ours. Acknowledge in chat or on the dashboard.";
const PREFLIGHT = {
  "access-control-allow-origin": "*",
  "access-control-allow-methods": "POST",
  "access-control-allow-headers": "content-type",
  "access-control-allow-private-network": "true",
};

const DASHBOARD = html`<p><a href="./">Open the dashboard</a></p>`;

const isBrowser = ({ accept = "" }: FastifyRequest["headers"]): boolean => accept.includes("text/html");

function sendBadLinkPage(reply: FastifyReply): FastifyReply {
  const body = html`<p>It has expired, or was cut short when it was copied. A link works for 24 hours.</p>
<p>Nothing was acknowledged. Use the dashboard, or send <code>/ack</code> in chat.</p>${DASHBOARD}`;
  return sendHtmlPage(reply.code(403), { title: "This link does not work", body });
}

function incidentSection({ headline, details, since }: LinkedIncident): Html {
  const lines = details.map((line) => html`<p>${line}</p>`);
  return html`<section><h2>${headline}</h2>${joinHtml(lines)}${since ? html`<p><em>${since}</em></p>` : ""}</section>`;
}

function sendLinkPage(reply: FastifyReply, owner: string, incidents: readonly LinkedIncident[]): FastifyReply {
  const ids = incidents.filter(({ needsAcknowledging }) => needsAcknowledging).map(({ id }) => id);
  const form = html`<p>This stops the paging, as the owner <strong>${owner}</strong>.</p>
<form method="post"><button>Acknowledge</button></form>`;
  return sendHtmlPage(reply, {
    title: ids.length > 0 ? `Acknowledge ${joinList(ids)}` : "This link has nothing to acknowledge",
    body: html`${joinHtml(incidents.map(incidentSection))}${ids.length > 0 ? form : ""}${DASHBOARD}`,
  });
}

/** The link in a pager's alert. Only a POST acknowledges, so that fetching it for a preview silences nothing. */
export const acknowledgeRoutes: RouteGroup = (app, { forwarder }) => {
  acceptForms(app);
  app.setErrorHandler((error, { headers }, reply) => {
    if (!(error instanceof Unavailable && isBrowser(headers))) throw error;
    const body = html`<p>Load this page again in a few seconds.</p>`;
    return sendHtmlPage(reply.code(503), { title: "Watchbill cannot answer just now", body });
  });

  app.get("/acknowledge", async ({ query }, reply) => {
    const link = await forwarder.callLeader("describeAcknowledgeLink", formField(query, "token"));
    return link ? sendLinkPage(reply, link.owner, link.incidents) : sendBadLinkPage(reply);
  });

  // ntfy's web app presses the button with `fetch`, from its own site, and reads the status of the answer.
  app.options("/acknowledge", ANY_ORIGIN, (_request, reply) => reply.code(204).headers(PREFLIGHT).send());

  app.post("/acknowledge", ANY_ORIGIN, async ({ query, headers }, reply) => {
    reply.header("access-control-allow-origin", "*");
    const result = await forwarder.callLeader("acknowledgeByLink", formField(query, "token"));
    if (isRefusal(result))
      return isBrowser(headers) ? sendBadLinkPage(reply) : sendProblem(reply, { status: 403, detail: BAD_LINK });
    const { text, missed } = result;
    reply.code(missed ? 409 : 200);
    return isBrowser(headers)
      ? sendHtmlPage(reply, { title: missed ? "Still open" : "Done", body: html`<p>${text}</p>${DASHBOARD}` })
      : { text };
  });
};
