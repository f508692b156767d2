import type { ComponentChildren, JSX } from "preact";
import { Fragment } from "preact";
import { IdLink, LinkedText, linkTo } from "./components.tsx";

/** Labelled values. One that is absent or empty is left out. */
export function Facts({ of }: { of: Readonly<Record<string, ComponentChildren>> }): JSX.Element {
  return (
    <dl class="facts">
      {Object.entries(of)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

export const idLinks = (ids: readonly string[] = []): JSX.Element | undefined =>
  ids.length > 0 ? (
    <span class="links">
      {ids.map((id) => (
        <IdLink key={id} id={id} />
      ))}
    </span>
  ) : undefined;

export const linkedWords = (text: string | null | undefined): JSX.Element | undefined =>
  text ? (
    <span class="words">
      <LinkedText text={text} />
    </span>
  ) : undefined;

interface Origin {
  readonly room?: string | undefined;
  readonly thread?: string | undefined;
  /** The message to show there. */
  readonly message?: string | undefined;
  /** To that message in its chat app. */
  readonly link?: string | undefined;
}

/** Links back to the conversation that something came from. */
export function originLinks({ room, thread, message, link }: Origin): JSX.Element | undefined {
  if (!room && !thread && !link) return undefined;
  return (
    <span class="links">
      {thread ? (
        <a href={linkTo("threads", thread, { at: message })}>Thread {thread}</a>
      ) : (
        room && <a href={linkTo("rooms", room, { at: message })}>Room {room}</a>
      )}
      {link && /^https?:/.test(link) && (
        <a href={link} target="_blank" rel="noreferrer">
          Open in the chat
        </a>
      )}
    </span>
  );
}
