import type { JSX } from "preact";
import type { Output } from "../operations/catalogue.ts";
import { callApi, usePolling } from "./api.ts";
import { IdLink, Panel } from "./components.tsx";
import { ConfirmButton } from "./confirm-button.tsx";
import { Ago, Timestamp } from "./time.tsx";

function GrantRow({ grant }: { grant: Output<"revokeGrant"> }): JSX.Element {
  const { id, agent, owner, client, redirectUri, createdAt, renewedAt, expiresAt } = grant;
  const revoke = (): Promise<string> => callApi("revokeGrant", { id }).then(() => `${client} is signed out.`);
  return (
    <li class="row wraps">
      <div>
        <h3>
          {client} <small>as</small> <IdLink id={agent}>{agent}</IdLink>
        </h3>
        <p class="meta">
          {/* A client chooses its own name, so its address is the better proof of what it is. */}
          <span>{new URL(redirectUri).host || redirectUri}</span>
          <span>
            connected by {owner} <Ago at={createdAt} />
          </span>
          {renewedAt && (
            <span>
              renewed <Ago at={renewedAt} />
            </span>
          )}
          <span>
            lapses <Timestamp at={expiresAt} />
          </span>
        </p>
      </div>
      <ConfirmButton
        label="Revoke"
        name={`Revoke ${id}, ${client}`}
        question={`Sign ${client} out? It can no longer act as ${agent}, until an owner connects it again. This cannot be undone.`}
        action={revoke}
      />
    </li>
  );
}

/** The hosted MCP clients that are signed in, if there are any. */
export function HostedAssistants(): JSX.Element | null {
  const { data } = usePolling("grants", {}, 5000);
  if (!data?.grants.length) return null;
  return (
    <Panel title="Hosted assistants" count={data.grants.length}>
      <ul>
        {data.grants.map((grant) => (
          <GrantRow key={grant.id} grant={grant} />
        ))}
      </ul>
    </Panel>
  );
}
