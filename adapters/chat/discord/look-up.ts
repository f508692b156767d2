import { type APIUser, Routes } from "discord-api-types/v10";
import { DiscordApi } from "./client.ts";
import type { DiscordSetup } from "./platform.ts";

/** The id of Watchbill's bot, and the server of each room's channel. */
export async function lookUpPlaces({
  settings,
  rooms,
}: DiscordSetup): Promise<{ self: string; places: { guild: string; channel: string }[] }> {
  const api = new DiscordApi(settings);
  const me = await api.read<APIUser>(Routes.user());
  if (!me.ok) throw new Error(`${me.reason} Run \`watchbill doctor\`.`);
  const places = [...rooms].map(async ([room, { channel }]) => {
    const found = await api.read<{ guild_id?: string }>(Routes.channel(channel));
    if (found.ok && found.body.guild_id) return { guild: found.body.guild_id, channel };
    throw new Error(`Discord did not give the server of room ${room}. Run \`watchbill doctor\`.`);
  });
  return { self: me.body.id, places: await Promise.all(places) };
}
