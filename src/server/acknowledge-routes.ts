import type { FastifyReply } from "fastify";
import { joinList } from "../../protocols/context/formatting.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import type { RouteGroup } from "../http/context.ts";
import { acceptForms, formField, html, sendHtmlPage } from "../http/html-page.ts";
import { sendProblem } from "../http/problems.ts";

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

const refuse = (reply: FastifyReply): FastifyReply => sendProblem(reply, { status: 403, detail: BAD_LINK });

/** The link in a pager's alert. Only a POST acknowledges, so that fetching it for a preview silences nothing. */
export const acknowledgeRoutes: RouteGroup = (app, { forwarder }) => {
  acceptForms(app);

  app.get("/acknowledge", async ({ query }, reply) => {
    const claim = await forwarder.callLeader("verifyAcknowledgeToken", formField(query, "token"));
    if (!claim) return refuse(reply);
    const body = html`<p>This stops the paging, as the owner <strong>${claim.owner}</strong>.</p>
<form method="post"><button autofocus>Acknowledge</button></form>`;
    return sendHtmlPage(reply, { title: `Acknowledge ${joinList(Object.keys(claim.page.revisions))}`, body });
  });

  // ntfy's web app presses the button with `fetch`, from its own site, and reads the status of the answer.
  app.options("/acknowledge", ANY_ORIGIN, (_request, reply) => reply.code(204).headers(PREFLIGHT).send());

  app.post("/acknowledge", ANY_ORIGIN, async ({ query, headers }, reply) => {
    reply.header("access-control-allow-origin", "*");
    const result = await forwarder.callLeader("acknowledgeByLink", formField(query, "token"));
    if (isRefusal(result)) return refuse(reply);
    const { text, missed } = result;
    reply.code(missed ? 409 : 200);
    return headers.accept?.includes("text/html")
      ? sendHtmlPage(reply, { title: missed ? "Still open" : "Done", body: html`<p>${text}</p>` })
      : { text };
  });
};
