import type { ClientContext, NewSessionResponse } from "@agentclientprotocol/sdk/unstable";
import type { AgentSession } from "./port.ts";

/** The modes in which Claude Code and Gemini, and Codex, ask before they change anything. They do not start in them. */
const ASKING_MODES = ["default", "read-only"];

export interface Modes {
  current: string;
  readonly all: readonly { readonly id: string; readonly description: string }[];
  /** Set if the agent offers its modes as a config option. */
  readonly option?: string;
}

export function modesOf({ modes, configOptions }: Omit<NewSessionResponse, "sessionId">): Modes | undefined {
  if (modes) {
    const all = modes.availableModes.map(({ id, name, description }) => ({ id, description: description ?? name }));
    return { current: modes.currentModeId, all };
  }
  const option = configOptions?.find(({ category }) => category === "mode");
  if (option?.type !== "select") return undefined;
  const values = option.options.flatMap((each) => ("options" in each ? each.options : [each]));
  const all = values.map(({ value, name, description }) => ({ id: value, description: description ?? name }));
  return { current: option.currentValue, all, option: option.id };
}

/** Sets the `wanted` mode, or else the one that asks first. */
export async function setMode(
  agent: ClientContext,
  sessionId: string,
  modes: Modes | undefined,
  wanted?: string,
): Promise<void> {
  const ids = modes?.all.map(({ id }) => id) ?? [];
  if (wanted !== undefined && !ids.includes(wanted))
    throw new Error(
      `The agent has no mode ${wanted}. ${modes ? `Its modes are ${ids.join(", ")}.` : "Leave out --mode."}`,
    );
  const modeId = wanted ?? ASKING_MODES.find((id) => ids.includes(id));
  if (!modes || modeId === undefined || modeId === modes.current) return;
  if (modes.option === undefined) await agent.request("session/set_mode", { sessionId, modeId });
  else await agent.request("session/set_config_option", { sessionId, configId: modes.option, value: modeId });
  modes.current = modeId;
}

export function describeMode({ current, all }: Modes): AgentSession["mode"] {
  const description = all.find(({ id }) => id === current)?.description ?? current;
  return { id: current, description, others: all.map(({ id }) => id).filter((id) => id !== current) };
}
