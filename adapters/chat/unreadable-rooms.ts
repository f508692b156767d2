/** Names each room that the bot may not read, with its fix, so that agents are not blamed for silence there. */
export function describeUnreadableRooms(
  rooms: ReadonlyMap<string, { readonly channel: string }>,
  refusalOf: (channel: string) => string | undefined,
): string {
  const sentences = [...rooms].flatMap(([room, { channel }]) => {
    const refusal = refusalOf(channel);
    return refusal ? `The room ${room} (channel ${channel}) cannot be read: ${refusal}` : [];
  });
  return sentences.join(" ");
}
