import { useEffect, useReducer } from "preact/hooks";

/** A value that any component can subscribe to. */
export class Observable<T> {
  value: T;
  readonly #listeners = new Set<() => void>();

  constructor(value: T) {
    this.value = value;
  }

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.#listeners) listener();
  }

  /** Returns a function that unsubscribes. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useObservable<T>(shared: Observable<T>): T {
  const [, redraw] = useReducer((count: number, _: undefined) => count + 1, 0);
  const { value } = shared;
  useEffect(() => shared.subscribe(() => redraw(undefined)), [shared]);
  // It may have changed between rendering and subscribing.
  useEffect(() => {
    if (shared.value !== value) redraw(undefined);
  });
  return value;
}
