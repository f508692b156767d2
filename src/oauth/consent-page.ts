import type { FastifyReply } from "fastify";
import { joinList } from "../../protocols/context/formatting.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { mayGrant } from "../auth/oauth-grants.ts";
import type { Config } from "../config/config.ts";
import { type Html, html, sendHtmlPage } from "../http/html-page.ts";
import { publicPath } from "../http/session.ts";
import { OAUTH_PATHS } from "./metadata.ts";
import { hasAppScheme } from "./redirects.ts";
import type { OAuthParams } from "./request.ts";

interface ConsentQuestion {
  readonly owner: Handle;
  readonly clientName: string;
  readonly redirectUri: string;
  /** The authorization request, which the form sends back. */
  readonly fields: OAuthParams;
  /** Where the browser goes if the owner refuses. */
  readonly denial: string;
}

const NOTHING = html``;
const joinHtml = (parts: readonly Html[]): Html => parts.reduce((all, part) => html`${all}${part}`, NOTHING);

function choiceForm(config: Config, agents: readonly Handle[], { agent: _chosen, ...fields }: OAuthParams): Html {
  const hidden = Object.entries(fields).map(
    ([name, value = ""]) => html`<input type="hidden" name="${name}" value="${value}">`,
  );
  const choices = agents.map(
    (agent) => html`<label><input type="radio" name="agent" value="${agent}" required> ${agent}</label>`,
  );
  return html`<p id="which">Which of your agents is it? It will read that agent's mail and the team's shared work, and
post as that agent.</p>
<form method="post" action="${publicPath(config, OAUTH_PATHS.authorize)}" aria-labelledby="which">
${joinHtml(hidden)}${joinHtml(choices)}<button>Connect</button>
</form>`;
}

function advice(owner: Handle, closed: readonly Handle[], anyOpen: boolean): Html {
  const reload = "then reload the config and this page.";
  if (closed.length > 0) {
    return html`<p>To choose ${joinList(closed, "or")}, add <code>hosted: true</code> to its entry in the config, ${reload}</p>`;
  }
  return html`<p>${anyOpen ? "For a new agent, add" : "You own no agent yet. Add"} one to the config with
<code>owner: ${owner}</code> and <code>hosted: true</code>, ${reload}</p>`;
}

/** Asks an owner which of its agents a client is. */
export function sendConsentPage(config: Config, reply: FastifyReply, question: ConsentQuestion): FastifyReply {
  const { owner, clientName, redirectUri, fields, denial } = question;
  const { team } = config;
  const own = [...team.agents.values()].filter((agent) => agent.owner === owner).map((agent) => agent.handle);
  const open = own.filter((agent) => mayGrant(team, owner, agent));
  const closed = own.filter((agent) => !open.includes(agent));
  const { host, protocol } = new URL(redirectUri);
  const toApp = hasAppScheme(redirectUri);
  const kind = toApp ? ", an app on this device" : protocol === "http:" ? ", a program on this device" : "";
  const body = html`<p>A client that calls itself <strong><bdi>${clientName}</bdi></strong> asks to join your team.
You are signed in as ${owner}.</p>
<p>Its access goes to <strong>${toApp ? protocol : host}</strong>${kind}:<br>
<small>${redirectUri}</small></p>
<p>Anybody can claim a name. Go on only if you began this yourself, and know that address.</p>
${open.length > 0 ? choiceForm(config, open, fields) : NOTHING}
<p><a href="${denial}">Do not connect</a></p>
${advice(owner, closed, open.length > 0)}`;
  // Chromium applies the limit to every later redirect too, and a client may send the browser on to any site of its own.
  // The wildcard covers only http and https.
  return sendHtmlPage(reply, { title: "Connect an assistant", body, formLeadsTo: toApp ? `* ${protocol}` : "*" });
}

export function sendRefusalPage(reply: FastifyReply, status: number, cause: string): FastifyReply {
  return sendHtmlPage(reply.code(status), { title: "Nothing was connected", body: html`<p>${cause}</p>` });
}
