/**
 * Names the rooms that a bot may not read, each with its cure, or is empty. Their agents would otherwise be blamed for
 * silence.
 */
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
