const EPOCH = 1_420_070_400_000;

export const timeOfId = (id: string): number => Number(BigInt(id) >> 22n) + EPOCH;

/** An id below that of anything made at or after `at`. */
export const idBefore = (at: number): string => String(BigInt(Math.max(Math.floor(at) - 1 - EPOCH, 0)) << 22n);

export const formatRef = (channel: string, message: string): string => `${channel}/${message}`;

export function parseRef(ref: string): { readonly channel: string; readonly message: string } {
  const [channel = "", message = ""] = ref.split("/");
  return { channel, message };
}
