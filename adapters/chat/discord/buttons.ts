import { type APIInteraction, InteractionResponseType, InteractionType, MessageFlags, Routes } from "discord.js";
import { NOT_APPLIED, NOT_STORED_YET } from "../presses.ts";
import type { Api } from "./client.ts";
import type { Commits } from "./commits.ts";
import { senderOf } from "./inbound.ts";
import { render, split } from "./render.ts";

/** Half of the 3 s that Discord allows for a first response, which leaves time for it to get there. */
const PATIENCE_MS = 1_500;

const rendered = (words: string): ReturnType<typeof render> => render({ text: split([words])[0] ?? [] });
const tooSlow = (): Promise<undefined> => new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, undefined).unref());

/** Commits a button press, and shows the answer to the presser alone. The press counts even if that fails. */
export async function answerPress(interaction: APIInteraction, api: Api, commits: Commits): Promise<void> {
  const user = interaction.member?.user ?? interaction.user;
  if (interaction.type !== InteractionType.MessageComponent || !user) return;
  const { id, token, application_id } = interaction;
  const answered = commits
    .add({ type: "button", id, sender: senderOf(user), command: interaction.data.custom_id })
    .then((answer) => rendered(answer?.trim() || NOT_APPLIED));
  const respond = (type: InteractionResponseType, data: object): Promise<unknown> =>
    api.call("POST", Routes.interactionCallback(id, token), { auth: false, body: { type, data } });

  const prompt = await Promise.race([answered, tooSlow()]);
  if (prompt) {
    const flags = prompt.flags | MessageFlags.Ephemeral;
    await respond(InteractionResponseType.ChannelMessageWithSource, { ...prompt, flags });
    return;
  }
  await respond(InteractionResponseType.DeferredChannelMessageWithSource, { flags: MessageFlags.Ephemeral });
  const show = (body: object): Promise<unknown> =>
    api.call("PATCH", `/webhooks/${application_id}/${token}/messages/@original`, { auth: false, body });
  // Discord now shows "thinking" for 15 minutes, even if this process ends and the press is lost with it.
  if (!(await Promise.race([answered, tooSlow()]))) await show(rendered(NOT_STORED_YET));
  await show(await answered);
}
