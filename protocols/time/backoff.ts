/** The pause after so many failures in a row: half to all of a span that doubles from `firstMs` up to `mostMs`. */
export function backoffMs(source: { random(): number }, failures: number, firstMs: number, mostMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), mostMs) * (0.5 + source.random() / 2);
}
