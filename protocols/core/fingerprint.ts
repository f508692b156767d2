/** A short digest that tells texts apart. It is two FNV-1a hashes and the length, and proves nothing against a forger. */
export function fingerprintOf(text: string): string {
  let a = 0x811c9dc5;
  let b = 0x2f6e2b1d;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    a = Math.imul(a ^ unit, 0x01000193);
    b = Math.imul(b ^ unit, 0x5bd1e995);
    b ^= b >>> 15;
  }
  return `${(a >>> 0).toString(36)}.${(b >>> 0).toString(36)}.${text.length.toString(36)}`;
}
