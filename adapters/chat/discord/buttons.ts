import {
  type APIInteraction,
  InteractionResponseType,
  InteractionType,
  MessageFlags,
  Routes,
} from "discord-api-types/v10";
import { NOT_APPLIED, NOT_STORED_YET } from "../button-answers.ts";
import type { DiscordApi } from "./client.ts";
import type { CommitQueue } from "./commit-queue.ts";
import { senderOf } from "./inbound.ts";
import { render, split } from "./render.ts";

/** Half of the 3 s that Discord allows for a first response, which leaves time for it to get there. */
const ANSWER_WITHIN_MS = 1_500;

const renderAnswer = (words: string): ReturnType<typeof render> => render({ text: split([words])[0] ?? [] });
const tooSlow = (): Promise<undefined> =>
  new Promise((resolve) => setTimeout(resolve, ANSWER_WITHIN_MS, undefined).unref());

/** Commits a button press, and shows the answer to the presser alone. The press counts even if that fails. */
export async function answerPress(interaction: APIInteraction, api: DiscordApi, commits: CommitQueue): Promise<void> {
  const user = interaction.member?.user ?? interaction.user;
  if (interaction.type !== InteractionType.MessageComponent || !user) return;
  const { id, token, application_id } = interaction;
  const answered = commits
    .add({ type: "button", id, sender: senderOf(user), command: interaction.data.custom_id })
    .then((answer) => renderAnswer(answer?.trim() || NOT_APPLIED));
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
  if (!(await Promise.race([answered, tooSlow()]))) await show(renderAnswer(NOT_STORED_YET));
  await show(await answered);
}
