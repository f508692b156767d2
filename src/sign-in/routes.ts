import type { FastifyInstance, FastifyReply } from "fastify";
import { tidyUnderEachConfig } from "../engine/tidying.ts";
import type { Part } from "../http/site.ts";
import { html, sendPage } from "./page.ts";
import { holderOf, issuePass, PASSES, surrender, surrenderAll, sweepPasses } from "./passes.ts";
import {
  askToSignIn,
  mustBeFromOurPage,
  publicPath,
  readCookie,
  returnPath,
  sessionOwner,
  writeCookie,
} from "./session.ts";

/** Lets the routes of one part take a browser's form, as an object of strings. */
export function acceptForms(app: FastifyInstance): void {
  app.addContentTypeParser("application/x-www-form-urlencoded", { parseAs: "string" }, (_request, body: string, done) =>
    done(null, Object.fromEntries(new URLSearchParams(body))),
  );
}

/** One field of a query or a form. It is empty unless it was given just once. */
export const fieldOf = (fields: unknown, name: string): string => {
  const value = (fields as Record<string, unknown> | null | undefined)?.[name];
  return typeof value === "string" ? value : "";
};

/** Owners' sign-in links and sessions. A session is as good as that owner's token, from our own pages. */
export const signIn: Part = (app, { engine, credentials }) => {
  // A wrong token is refused, and not made good by a cookie that came along.
  credentials.push((request) => (request.headers.authorization ? undefined : sessionOwner(engine, request)));
  acceptForms(app);

  // So that putting a removed owner back does not bring their sessions back.
  const stopWatching = tidyUnderEachConfig(engine, PASSES, sweepPasses);
  app.addHook("onClose", async () => stopWatching());

  const refuseLink = (reply: FastifyReply): FastifyReply =>
    askToSignIn(engine.config, reply.code(403), { title: "That link has been used, or has expired" });

  // A chat app fetches a link to preview it, so only the button on this page uses it up.
  app.get("/sign-in", async (request, reply) => {
    const token = fieldOf(request.query, "token");
    if (!token) return askToSignIn(engine.config, reply);
    const owner = await engine.read((ctx) => holderOf(ctx, "link", token));
    if (!owner) return refuseLink(reply);
    const body = html`<p>This browser will act as the owner <strong>${owner}</strong> until you sign out.</p>
<form method="post" action="${publicPath(engine.config, "/sign-in")}">
<input type="hidden" name="token" value="${token}"><button autofocus>Sign in</button>
</form>`;
    return sendPage(reply, { title: "Sign in", body });
  });

  app.post("/sign-in", async (request, reply) => {
    const { config } = engine;
    mustBeFromOurPage(config, request);
    const pasted = fieldOf(request.body, "token");
    const token = /token=(\w+)/.exec(pasted)?.[1] ?? pasted.trim();
    const session = await engine.decide((ctx) => {
      const owner = surrender(ctx, "link", token);
      if (!owner) return undefined;
      surrender(ctx, "session", readCookie(config, request, "session") ?? "");
      ctx.journal(owner, "owner.signed-in", `${owner} signed in with a link`, { by: owner });
      return issuePass(ctx, "session", owner);
    });
    if (!session) return refuseLink(reply);
    writeCookie(config, reply, "session", session);
    if (readCookie(config, request, "return")) writeCookie(config, reply, "return", "");
    return reply.redirect(returnPath(config, request), 303);
  });

  app.post("/sign-out", async (request, reply) => {
    const { config } = engine;
    mustBeFromOurPage(config, request);
    const everywhere = fieldOf(request.body, "everywhere") !== "";
    await engine.decide((ctx) => {
      const owner = surrender(ctx, "session", readCookie(config, request, "session") ?? "");
      if (!owner) return;
      if (everywhere) surrenderAll(ctx, owner);
      ctx.journal(owner, "owner.signed-out", `${owner} signed out${everywhere ? " everywhere" : ""}`, { by: owner });
    });
    writeCookie(config, reply, "session", "");
    return reply.redirect(publicPath(config, "/"), 303);
  });
};
