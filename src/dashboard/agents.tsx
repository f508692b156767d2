import type { JSX } from "preact";
import { sendCommand, useAction } from "./api.ts";
import { Badge, Empty, IdLink, type Overview, Panel, type Tone } from "./components.tsx";
import { Ago, Timestamp } from "./time.tsx";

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
      onClick={() => act(() => sendCommand({ type: paused ? "resume" : "pause", agent }))}
    >
      {agent ? verb : `${verb} all`}
    </button>
  );
}

function AgentRow({ agent, teamPaused }: { agent: Overview["agents"][number]; teamPaused: boolean }): JSX.Element {
  const { handle, state, paused, lastSeen, awayUntil, standup, openTasks, unread, wakesLastHour, wakesPerHour } = agent;
  const { erroringSince } = agent;
  const { runner } = agent;
  const isAmiss = runner !== undefined && runner.state !== "idle" && runner.state !== "turn";
  const whileUp = erroringSince || isAmiss ? "warn" : lastSeen ? "good" : "plain";
  return (
    <li class="row">
      <span class={`dot ${state === "up" ? whileUp : TONES[state]}`} />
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
          <span>{openTasks.toLocaleString("en")} open</span>
          {unread > 0 && <span>{unread.toLocaleString("en")} unread</span>}
          {runner && (
            <span title="Turns started in the last hour">
              {runner.turnsLastHour}/{runner.turnsPerHour} turns
            </span>
          )}
          {runner?.mode && <span title="The permission mode in force">mode {runner.mode}</span>}
          {wakesPerHour !== null && (
            <span class={wakesLastHour >= wakesPerHour ? "bad" : undefined} title="Wakes spent in the last hour">
              {wakesLastHour}/{wakesPerHour} wakes
            </span>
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

export function Platforms({ overview: { platforms, counts } }: { overview: Overview }): JSX.Element {
  return (
    <Panel title="Platforms" aside={counts.waiting > 0 ? `${counts.waiting} waiting to go out` : "Nothing waiting"}>
      <ul>
        {platforms.map(({ name, state, reason }) => (
          <li key={name} class="row">
            <span class={`dot ${TONES[state]}`} />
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
