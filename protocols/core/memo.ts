const LONGEST_KEY = 400;

/** `compute`, with its results kept for up to `most` short texts. Callers share a result, so it must not be changed. */
export function memoized<Result>(most: number, compute: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  return (text) => {
    const kept = known.get(text);
    if (kept !== undefined) return kept;
    if (text.length > LONGEST_KEY) return compute(text);
    // A piece of a string keeps the whole string in memory, so a word would keep its message. This makes a copy.
    const copy = ` ${text}`.slice(1);
    const result = compute(copy);
    if (known.size >= most) known.clear();
    known.set(copy, result);
    return result;
  };
}
