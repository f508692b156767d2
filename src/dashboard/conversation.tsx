import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { fileFacts } from "../../protocols/core/files.ts";
import { kindOfId } from "../../protocols/core/ids.ts";
import type { Entry, Recipients } from "../operations/message-view.ts";
import { useParam } from "./address.ts";
import { type Action, callApi, useAction } from "./api.ts";
import { Badge, Button, DraftBox, IdLink, LinkedText, submitHandler } from "./components.tsx";
import { clearSent, setDraft, useDraft } from "./drafts.ts";
import { Timestamp } from "./time.tsx";

type Message = Entry & { readonly recipients?: Recipients };

const RECEIPTS = { "in-room": "in the room", stored: "unread", rung: "woken, unread", read: "read" };

type Place = { room: string } | { thread: string };

const draftOf = (place: Place): string => ("room" in place ? `room ${place.room}` : `thread ${place.thread}`);
/** The draft that holds the id and the author of the message that is being answered. */
const replyDraftOf = (place: Place): string => `reply in ${draftOf(place)}`;

export function startReply(place: Place, { id, from }: Message): void {
  setDraft(replyDraftOf(place), `${id} ${from}`);
  document.querySelector<HTMLElement>(".composer textarea")?.focus();
}

interface MessageProps {
  readonly message: Message;
  /** It is the one that a link led to. */
  readonly marked?: boolean;
  readonly onReply?: ((message: Message) => void) | undefined;
}

export function MessageItem({ message, marked = false, onReply }: MessageProps): JSX.Element {
  const { id, from, role, at, text, thread, replyTo, about, recipients, attachments } = message;
  return (
    <article class={`said ${role}`} aria-current={marked}>
      <p class="meta">
        <strong>{from}</strong>
        {(role === "owner" || role === "stranger") && <Badge tone={role === "owner" ? "good" : "warn"}>{role}</Badge>}
        <Timestamp at={at} />
        {thread && !recipients && <span>in {thread}</span>}
        {kindOfId(id) === "message" && <IdLink id={id} />}
        {about?.slice(0, 5).map((each) => (
          <IdLink key={each} id={each} />
        ))}
        {replyTo && (
          <span>
            replies to <IdLink id={replyTo} />
          </span>
        )}
        {onReply && kindOfId(id) === "message" && (
          <button type="button" class="link reply" aria-label={`Reply to ${id}`} onClick={() => onReply(message)}>
            Reply
          </button>
        )}
      </p>
      <p class="words">
        <LinkedText text={text} />
      </p>
      {attachments?.map((file) => (
        <p class="meta" key={file.url}>
          {/* The session's cookie belongs to this page's host, which need not be the one in the URL. */}
          <a href={file.url.slice(file.url.lastIndexOf("v1/messages/"))}>{file.name}</a>
          <span>{fileFacts(file)}</span>
        </p>
      ))}
      {recipients && (
        <p class="meta">
          {recipients.map(({ handle, state, readAt }) => (
            <Badge key={handle} tone={state === "read" ? "good" : "plain"}>
              {handle}: {RECEIPTS[state]} {readAt && <Timestamp at={readAt} />}
            </Badge>
          ))}
        </p>
      )}
    </article>
  );
}

type TranscriptProps = Pick<MessageProps, "onReply"> & { readonly messages: readonly Message[] };

/** Messages, oldest first. It opens at the one that the address names, or else follows the newest until scrolled away. */
export function Transcript({ messages, onReply }: TranscriptProps): JSX.Element {
  const [wanted] = useParam("at");
  const box = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  // On a phone, the list above would leave the newest message and the composer below the screen.
  useLayoutEffect(() => void box.current?.closest(".panel")?.scrollIntoView({ block: "nearest" }), []);
  useLayoutEffect(() => {
    const marked = box.current?.querySelector<HTMLElement>("[aria-current=true]");
    if (!marked) return;
    following.current = false;
    box.current?.scrollTo({ top: marked.offsetTop });
  }, [wanted]);
  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  });
  return (
    <div
      ref={box}
      class="transcript"
      role="log"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 40;
      }}
    >
      {messages.map((message) => (
        <MessageItem key={message.id} message={message} marked={message.id === wanted} onReply={onReply} />
      ))}
    </div>
  );
}

export function Composer({ to, onPosted }: { to: Place; onPosted?: () => void }): JSX.Element {
  const draft = draftOf(to);
  const act = useAction(draft);
  const name = "room" in to ? to.room : to.thread;
  const [replyTo, ...author] = useDraft(replyDraftOf(to))?.split(" ") ?? [];
  const endReply = (): void => setDraft(replyDraftOf(to), undefined);
  const text = useDraft(draft) ?? "";
  const placeholder = `Write to ${name}. @name reaches an agent.`;
  // The same text keeps its key until it is posted, so pressing again after a lost answer posts nothing twice.
  const attempt = useRef<{ text: string; replyTo: string | undefined; key: string } | undefined>(undefined);
  const post: Action = async () => {
    if (attempt.current?.text !== text || attempt.current.replyTo !== replyTo)
      attempt.current = { text, replyTo, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const { id, about, notes, failed } = await callApi("post", { ...to, ...attempt.current });
    attempt.current = undefined;
    if (failed) throw new Error(notes.join("\n"));
    clearSent(draft, text);
    endReply();
    onPosted?.();
    const posted = `Posted ${id}${about.length > 0 ? ` (${about.join(", ")})` : ""}.`;
    // The notes of a command that worked are only its answer.
    return { text: [posted, ...notes].join("\n"), stays: notes.length > 0 && !/^\s*[/!]/.test(text) };
  };
  return (
    <form class="actions composer" onSubmit={submitHandler(() => act(post))}>
      <DraftBox draft={draft} label={`Message to ${name}`} placeholder={placeholder} required />
      <button type="submit" class="primary">
        Post
      </button>
      {replyTo && (
        <p class="meta">
          <span>
            Replying to <IdLink id={replyTo} /> from {author.join(" ")}
          </span>
          <Button class="link" label="Cancel reply" onClick={endReply} />
        </p>
      )}
    </form>
  );
}
