import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAddress } from "./address.ts";
import { type ActionResult, dismissResult, results, useAction } from "./api.ts";
import { Button, IdLink, type Overview } from "./components.tsx";
import { useObservable } from "./observable.ts";

const SHORT_TEXT = 80;

function DismissButton({ onClick }: { onClick(): void }): JSX.Element {
  return (
    <button type="button" aria-label="Dismiss this message" onClick={onClick}>
      ×
    </button>
  );
}

function Result({ result }: { result: ActionResult }): JSX.Element {
  const { text, failed, stays, undo } = result;
  const act = useAction();
  const here = useAddress();
  const origin = useRef(here).current;
  const isWhereItHappened =
    here.screen === origin.screen &&
    here.thing === origin.thing &&
    (!here.params.open || here.params.open === origin.params.open);
  useEffect(() => {
    if (failed || stays) return undefined;
    if (!undo) {
      const timer = setTimeout(() => dismissResult(result), text.length > SHORT_TEXT ? 12_000 : 5000);
      return () => clearTimeout(timer);
    }
    if (!isWhereItHappened) return undefined;
    const onKeyDown = ({ key, ctrlKey, metaKey, repeat, target }: KeyboardEvent): void => {
      const isInForm = (target as Element).closest("form, input, select, textarea") !== null;
      if (key === "z" && (ctrlKey || metaKey) && !repeat && !isInForm) void act(undo);
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [result, isWhereItHappened]);
  return (
    <div class={failed ? "outcome failed" : "outcome"} role={failed ? "alert" : undefined}>
      <span>{text}</span>
      {undo && <Button label="Undo" onClick={() => act(undo)} />}
      <DismissButton onClick={() => dismissResult(result)} />
    </div>
  );
}

function isCardInView(id: string): boolean {
  const heading = document.querySelector(`.incident[aria-label="${id}"] h3`);
  const box = heading?.getBoundingClientRect();
  return box !== undefined && document.elementFromPoint(box.left + 1, box.top + 1)?.closest("h3") === heading;
}

/** Names each urgent incident that opens while its card is out of sight, until it is seen, answered or dismissed. */
function NewAlarm({ incidents }: Pick<Overview, "incidents">): JSX.Element | null {
  const alarms = incidents.filter(({ urgent, status, snoozedUntil }) => urgent && status === "open" && !snoozedUntil);
  const [seen, setSeen] = useState(() => alarms.map(({ id }) => id));
  const unseen = alarms.filter(({ id }) => !seen.includes(id));
  const markSeen = (some: typeof alarms): void => setSeen([...seen, ...some.map(({ id }) => id)]);
  useEffect(() => {
    const inView = document.hidden ? [] : unseen.filter(({ id }) => isCardInView(id));
    if (inView.length > 0) markSeen(inView);
  });
  const [first] = unseen;
  if (!first) return null;
  return (
    <div class="outcome failed" role="alert">
      <span class="clamped">
        {unseen.length > 1 ? `${unseen.length} new. First: ` : "New: "}
        {first.summary}
      </span>
      <IdLink id={first.id}>Open {first.id}</IdLink>
      <DismissButton onClick={() => markSeen([first])} />
    </div>
  );
}

/** What the last actions came to, and new alarms. It lies over the page, so it moves nothing. */
export function Outcomes({ overview }: { overview: Overview | undefined }): JSX.Element {
  const shown = useObservable(results);
  const home = useRef<HTMLDivElement>(null);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    // The page behind a modal dialog cannot be pressed or read out, so this moves into the dialog.
    const drawers = new MutationObserver(() => {
      const parent = document.querySelector("dialog[open]") ?? home.current;
      if (element.parentElement !== parent) parent?.append(element);
    });
    drawers.observe(document.body, { subtree: true, childList: true, attributeFilter: ["open"] });
    // The page gets as much room at its end, so that nothing stays covered.
    const size = new ResizeObserver(() =>
      document.documentElement.style.setProperty("--outcomes-height", `${element.offsetHeight}px`),
    );
    size.observe(element);
    return () => {
      drawers.disconnect();
      size.disconnect();
    };
  }, []);
  return (
    <div ref={home}>
      <div ref={box} class="outcomes" role="status">
        {overview && <NewAlarm incidents={overview.incidents} />}
        {shown.map((result) => (
          <Result key={result} result={result} />
        ))}
      </div>
    </div>
  );
}
