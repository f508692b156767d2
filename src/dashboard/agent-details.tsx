import type { JSX } from "preact";
import { usePolling } from "./api.ts";
import { linkTo, type Overview } from "./components.tsx";
import { MessageItem } from "./conversation.tsx";
import { Figures } from "./figures.tsx";
import { PAST_EVERY_MS } from "./history.tsx";
import { Timestamp } from "./time.tsx";

const MOST_UNREAD = 20;

function Mail({ handle }: { handle: string }): JSX.Element | null {
  const { data } = usePolling("unreadOf", { agent: handle, limit: MOST_UNREAD });
  if (!data) return null;
  const { messages, remaining, wakes } = data;
  return (
    <>
      {wakes.length > 0 && (
        <section aria-label="Wakes">
          <h4>Wakes in the last hour</h4>
          <p class="meta">
            {wakes.map((at) => (
              <Timestamp key={at} at={at} />
            ))}
          </p>
        </section>
      )}
      {messages.length > 0 && (
        <section class="quoted unread" aria-label="Unread">
          <h4>Unread</h4>
          {messages.map((message) => (
            <MessageItem key={message.id} message={message} />
          ))}
          {remaining > 0 && <p class="meta">These are the oldest. {remaining.toLocaleString("en")} more wait.</p>}
        </section>
      )}
    </>
  );
}

/** An agent's figures for the last week, the way to all its work, and its unread mail. */
export function AgentDetails({ agent }: { agent: Overview["agents"][number] }): JSX.Element {
  const { handle } = agent;
  const scope = { agent: handle, since: "7d" };
  const record = usePolling("report", { since: scope.since }, PAST_EVERY_MS).data?.agents.find(
    (each) => each.handle === handle,
  );
  return (
    <div class="agent-details">
      <p class="links">
        <a href={linkTo("tasks", "", { agent: handle })}>Its open tasks</a>
        <a href={linkTo("history", "tasks", { agent: handle })}>Its finished tasks</a>
        <a href={linkTo("history", "incidents", { agent: handle })}>Its past incidents</a>
      </p>
      <h4>Last 7 days</h4>
      {record && <Figures counts={record} scope={scope} />}
      <Mail handle={handle} />
      <h4>Latest events</h4>
    </div>
  );
}
