import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { type Action, useAction } from "./api.ts";
import { Button } from "./components.tsx";

interface ConfirmProps {
  readonly label: string;
  /** Its name for a screen reader, where several buttons have the same label. */
  readonly name?: string;
  readonly question: string;
  readonly action: Action;
}

/** A button for an action that is wide or cannot be undone. It asks first, on a line of its own. */
export function ConfirmButton({ label, name, question, action }: ConfirmProps): JSX.Element {
  const act = useAction();
  const [asking, setAsking] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const stopAsking = (): void => {
    setAsking(false);
    button.current?.focus();
  };
  return (
    <>
      <button
        ref={button}
        type="button"
        class="quiet"
        aria-label={name}
        aria-expanded={asking}
        onClick={() => setAsking(!asking)}
      >
        {label}
      </button>
      {asking && (
        <div class="notice actions confirm">
          <p role="alert">{question}</p>
          <Button class="danger" label={`Yes, ${label.toLowerCase()}`} onClick={() => act(action).then(stopAsking)} />
          <Button label="No" onClick={stopAsking} />
        </div>
      )}
    </>
  );
}
