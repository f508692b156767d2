import type { JSX } from "preact";
import { useState } from "preact/hooks";

export interface Pages<Cursor> {
  /** Undefined on the first page. */
  readonly cursor: Cursor | undefined;
  forward(next: Cursor): void;
  back(): void;
  restart(): void;
}

/** Which page of a list is shown. When `filter` changes, it is the first again. */
export function usePages<Cursor>(filter = ""): Pages<Cursor> {
  const [state, setState] = useState<{ filter: string; cursors: readonly Cursor[] }>({ filter, cursors: [] });
  const cursors = state.filter === filter ? state.cursors : [];
  const cursor = cursors.at(-1);
  return {
    cursor,
    forward: (next) => next !== cursor && setState({ filter, cursors: [...cursors, next] }),
    back: () => setState({ filter, cursors: cursors.slice(0, -1) }),
    restart: () => setState({ filter, cursors: [] }),
  };
}

interface PageButtonsProps<Cursor> {
  readonly pages: Pages<Cursor>;
  readonly next: Cursor | null | undefined;
  readonly labels?: readonly [back: string, forward: string];
}

/** Both buttons stay at either end of the list, so that the keyboard's focus is not lost. */
export function PageButtons<Cursor>(props: PageButtonsProps<Cursor>): JSX.Element | null {
  const { pages, next = null, labels = ["Previous page", "Next page"] } = props;
  if (next === null && pages.cursor === undefined) return null;
  return (
    <div class="actions page-buttons">
      <button type="button" aria-disabled={pages.cursor === undefined} onClick={pages.back}>
        {labels[0]}
      </button>
      <button type="button" aria-disabled={next === null} onClick={() => next !== null && pages.forward(next)}>
        {labels[1]}
      </button>
    </div>
  );
}
