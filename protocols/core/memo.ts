const LONGEST_KEY = 400;

/** `compute`, with its results kept for up to `most` short texts. Callers share a result, so it must not be changed. */
export function memoized<Result>(most: number, compute: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  return (text) => {
    const kept = known.get(text);
    if (kept !== undefined) return kept;
    const result = compute(text);
    if (known.size >= most) known.clear();
    if (text.length <= LONGEST_KEY) known.set(text, result);
    return result;
  };
}
