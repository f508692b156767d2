import type { JSX } from "preact";
import { useParam } from "./address.ts";
import { sendCommand, useAction, usePolling } from "./api.ts";
import { Badge, Empty, IdLink, inspectedId, Loading, linkTo, type Overview, Panel, type Tone } from "./components.tsx";
import { Ago, Timestamp } from "./time.tsx";

const MOST_WAITING = 20;
const TONES: Readonly<Record<string, Tone>> = { up: "good", away: "warn", "catching-up": "warn", down: "bad" };

/** Without an agent, it is for the whole team. */
function PauseButton({ agent, paused }: { agent?: string; paused: boolean }): JSX.Element {
  const act = useAction();
  const verb = paused ? "Resume" : "Pause";
  return (
    <button
      type="button"
      class={paused ? undefined : "quiet"}
      aria-label={`${verb} ${agent ?? "all"}`}
      onClick={() => act(() => sendCommand(agent ? { type: paused ? "resume" : "pause", agent } : `/${verb} team`))}
    >
      {agent ? verb : `${verb} all`}
    </button>
  );
}

/** Opens the drawer, as the name beside it does. So the keyboard and screen readers skip it. */
function StateDot({ id, tone }: { id: string; tone: Tone | undefined }): JSX.Element {
  return (
    <button type="button" class={`dot ${tone}`} tabIndex={-1} aria-hidden="true" onClick={() => inspectedId.set(id)} />
  );
}

function AgentRow({ agent, teamPaused }: { agent: Overview["agents"][number]; teamPaused: boolean }): JSX.Element {
  const { handle, state, paused, lastSeen, awayUntil, standup, openTasks, unread, wakesLastHour, wakesPerHour } = agent;
  const { erroringSince } = agent;
  const { runner } = agent;
  const isAmiss = runner !== undefined && runner.state !== "idle" && runner.state !== "turn";
  const drawer = linkTo("", "", { open: handle });
  const whileUp = erroringSince || isAmiss ? "warn" : lastSeen ? "good" : "plain";
  return (
    <li class="row">
      <StateDot id={handle} tone={state === "up" ? whileUp : TONES[state]} />
      <div>
        <h3>
          <IdLink id={handle}>{handle}</IdLink>{" "}
          {state !== "up" && (
            <Badge tone={state === "down" ? "bad" : "warn"}>
              {awayUntil ? "away until " : state}
              {awayUntil && <Timestamp at={awayUntil} />}
            </Badge>
          )}{" "}
          {paused && <Badge tone="warn">paused</Badge>}{" "}
          <small>
            {lastSeen ? (
              <>
                seen <Ago at={lastSeen} />
              </>
            ) : (
              "never seen"
            )}
          </small>
        </h3>
        {erroringSince && (
          <p class="meta">
            <span class="bad">
              Only runtime errors since <Timestamp at={erroringSince} />
            </span>
          </p>
        )}
        {runner && (
          <p class="detail">
            <span class={isAmiss ? "bad" : undefined}>{runner.text}</span>
          </p>
        )}
        {standup && !runner && <p class="detail clamped">{standup.current}</p>}
        <p class="meta">
          <a class="tally" href={linkTo("tasks", "", { agent: handle })}>
            {openTasks.toLocaleString("en")} open
          </a>
          {unread > 0 && (
            <a class="tally" href={drawer}>
              {unread.toLocaleString("en")} unread
            </a>
          )}
          {runner && (
            <span title="Turns started in the last hour">
              {runner.turnsLastHour}/{runner.turnsPerHour} turns
            </span>
          )}
          {runner?.mode && <span title="The permission mode in force">mode {runner.mode}</span>}
          {wakesPerHour !== null && (
            <a
              class={wakesLastHour >= wakesPerHour ? "tally bad" : "tally"}
              href={drawer}
              title="Wakes spent in the last hour"
            >
              {wakesLastHour}/{wakesPerHour} wakes
            </a>
          )}
        </p>
      </div>
      {!teamPaused && <PauseButton agent={handle} paused={paused} />}
    </li>
  );
}

export function Agents({ overview: { agents, paused } }: { overview: Overview }): JSX.Element {
  return (
    <Panel title="Agents" count={agents.length} aside={<PauseButton paused={paused} />}>
      <ul>
        {agents.map((agent) => (
          <AgentRow key={agent.handle} agent={agent} teamPaused={paused} />
        ))}
      </ul>
      {agents.length === 0 && <Empty>The config names no agent yet.</Empty>}
    </Panel>
  );
}

function WaitingDeliveries(): JSX.Element {
  const { data, error } = usePolling("waitingDeliveries", { limit: MOST_WAITING });
  if (!data) return <Loading error={error} />;
  return (
    <ul aria-label="Waiting to go out">
      {data.deliveries.map(({ id, kind, destination, text, queuedAt }) => (
        <li key={id} class="row">
          <div>
            <p class="meta">
              <strong>{kind}</strong> <span>to {destination}</span> <Ago at={queuedAt} />
            </p>
            <p class="detail clamped">{text}</p>
          </div>
        </li>
      ))}
    </ul>
  );
}

export function Platforms({ overview: { platforms, counts } }: { overview: Overview }): JSX.Element {
  const [shown, setShown] = useParam("waiting");
  const waiting = counts.waiting > 0 && (
    <button type="button" class="link" aria-expanded={shown !== ""} onClick={() => setShown(shown ? "" : "shown")}>
      {counts.waiting} waiting to go out
    </button>
  );
  return (
    <Panel title="Platforms" aside={waiting || "Nothing waiting"}>
      {waiting && shown && <WaitingDeliveries />}
      <ul>
        {platforms.map(({ name, state, reason }) => (
          <li key={name} class="row">
            <StateDot id={name} tone={TONES[state]} />
            <div>
              <h3>
                <IdLink id={name}>{name}</IdLink>
              </h3>
              {reason && <p class="detail">{reason}</p>}
            </div>
            <span class="meta">{state === "up" ? "connected" : state.replace("-", " ")}</span>
          </li>
        ))}
      </ul>
      {platforms.length === 0 && <Empty>No chat platform is set up. The rooms live here and in the API.</Empty>}
    </Panel>
  );
}
