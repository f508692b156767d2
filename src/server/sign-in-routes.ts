import type { FastifyReply } from "fastify";
import { isRefusal } from "../../protocols/core/refusal.ts";
import { removeInvalidTokens, SIGN_IN_TOKENS } from "../auth/sign-in-tokens.ts";
import { cleanUpOnConfigChange } from "../engine/config-cleanup.ts";
import type { RouteGroup } from "../http/context.ts";
import { acceptForms, formField, html, sendHtmlPage } from "../http/html-page.ts";
import {
  publicPath,
  readCookie,
  requireSameOrigin,
  returnPath,
  sendSignInPage,
  sessionOwner,
  writeCookie,
} from "../http/session.ts";

/** Owners' sign-in links and sessions. A session is as good as that owner's token, from our own pages. */
export const signInRoutes: RouteGroup = (app, { engine, forwarder, authenticators }) => {
  // A wrong token is refused, even if a valid cookie came with it.
  authenticators.push((request) => (request.headers.authorization ? undefined : sessionOwner(engine, request)));
  acceptForms(app);

  // So that putting a removed owner back does not bring their sessions back.
  const stopCleanup = cleanUpOnConfigChange(engine, SIGN_IN_TOKENS, removeInvalidTokens);
  app.addHook("onClose", async () => stopCleanup());

  const refuseLink = (reply: FastifyReply): FastifyReply =>
    sendSignInPage(engine.config, reply.code(403), { title: "That link has been used, or has expired" });

  // A chat app fetches a link to preview it, so only the button on this page uses it up.
  app.get("/sign-in", async (request, reply) => {
    const token = formField(request.query, "token");
    if (!token) return sendSignInPage(engine.config, reply);
    const owner = await forwarder.callLeader("ownerOfLink", token);
    if (!owner) return refuseLink(reply);
    const body = html`<p>This browser will act as the owner <strong>${owner}</strong> until you sign out.</p>
<form method="post" action="${publicPath(engine.config, "/sign-in")}">
<input type="hidden" name="token" value="${token}"><button autofocus>Sign in</button>
</form>`;
    return sendHtmlPage(reply, { title: "Sign in", body });
  });

  app.post("/sign-in", async (request, reply) => {
    const { config } = engine;
    requireSameOrigin(config, request);
    const pasted = formField(request.body, "token");
    const link = /token=(\w+)/.exec(pasted)?.[1] ?? pasted.trim();
    const earlier = readCookie(config, request, "session") ?? "";
    const session = await forwarder.callLeader("startSession", { link, session: earlier });
    if (isRefusal(session)) return refuseLink(reply);
    writeCookie(config, reply, "session", session);
    if (readCookie(config, request, "return")) writeCookie(config, reply, "return", "");
    return reply.redirect(returnPath(config, request), 303);
  });

  app.post("/sign-out", async (request, reply) => {
    const { config } = engine;
    requireSameOrigin(config, request);
    const everywhere = formField(request.body, "everywhere") !== "";
    await forwarder.callLeader("endSession", { session: readCookie(config, request, "session") ?? "", everywhere });
    writeCookie(config, reply, "session", "");
    return reply.redirect(publicPath(config, "/"), 303);
  });
};
