import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { fileFacts } from "../../protocols/core/files.ts";
import { kindOfId } from "../../protocols/core/ids.ts";
import type { Entry, Recipients } from "../operations/message-view.ts";
import { callApi, useAction } from "./api.ts";
import { Badge, DraftBox, IdLink, LinkedText, submitHandler } from "./components.tsx";
import { clearSent, useDraft } from "./drafts.ts";
import { Timestamp } from "./time.tsx";

type Message = Entry & { readonly recipients?: Recipients };

const RECEIPTS = { "in-room": "in the room", stored: "unread", rung: "woken, unread", read: "read" };

export function MessageItem({ message }: { message: Message }): JSX.Element {
  const { id, from, role, at, text, thread, about, recipients, attachments } = message;
  return (
    <article class={`said ${role}`}>
      <p class="meta">
        <strong>{from}</strong>
        {(role === "owner" || role === "stranger") && <Badge tone={role === "owner" ? "good" : "warn"}>{role}</Badge>}
        <Timestamp at={at} />
        {thread && !recipients && <span>in {thread}</span>}
        {kindOfId(id) === "message" && <IdLink id={id} />}
        {about?.slice(0, 5).map((each) => (
          <IdLink key={each} id={each} />
        ))}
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

/** Messages, oldest first. It follows the newest unless its reader has scrolled away. */
export function Transcript({ messages }: { messages: readonly Message[] }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  });
  return (
    <div
      ref={box}
      class="transcript"
      role="log"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 40;
      }}
    >
      {messages.map((message) => (
        <MessageItem key={message.id} message={message} />
      ))}
    </div>
  );
}

export function Composer({ to }: { to: { room: string } | { thread: string } }): JSX.Element {
  const act = useAction();
  const [draft, name] = "room" in to ? [`room ${to.room}`, to.room] : [`thread ${to.thread}`, to.thread];
  const text = useDraft(draft) ?? "";
  const placeholder = `Write to ${name}. @name reaches an agent.`;
  // The same text keeps its key until it is posted, so pressing again after a lost answer posts nothing twice.
  const attempt = useRef<{ text: string; key: string } | undefined>(undefined);
  const post = async (): Promise<string> => {
    if (attempt.current?.text !== text)
      attempt.current = { text, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const { id, about, notes } = await callApi("post", { ...to, ...attempt.current });
    attempt.current = undefined;
    clearSent(draft, text);
    return [`Posted ${id}${about.length > 0 ? ` (${about.join(", ")})` : ""}.`, ...notes].join("\n");
  };
  return (
    <form class="actions composer" onSubmit={submitHandler(() => act(post))}>
      <DraftBox draft={draft} label={`Message to ${name}`} placeholder={placeholder} required />
      <button type="submit" class="primary">
        Post
      </button>
    </form>
  );
}
