import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Output } from "../operations/catalogue.ts";
import { callApi, useAction, usePolling } from "./api.ts";
import { Badge, Button, DraftBox, Loading, Panel, submitHandler } from "./components.tsx";
import { clearSent, setDraft, useDraft } from "./drafts.ts";
import { Ago, Timestamp } from "./time.tsx";

type ListedNote = Output<"notes">["notes"][number];

const textOf = (path: string): string => `note ${path}`;
/** The version that the draft was started from, which is 0 for a new note. */
const baseOf = (path: string): string => `base ${path}`;

function startEditing(path: string, from = { text: "", version: 0 }): void {
  setDraft(baseOf(path), String(from.version));
  setDraft(textOf(path), from.text);
}

export function QueueState({ note: { state, holder, claimedUntil } }: { note: ListedNote }): JSX.Element | null {
  if (!state) return null;
  return (
    <Badge tone={state === "ready" ? "good" : state === "claimed" ? "warn" : "plain"}>
      {state}
      {holder && ` by ${holder}`}
      {claimedUntil && (
        <>
          {" "}
          until <Timestamp at={claimedUntil} />
        </>
      )}
    </Badge>
  );
}

function RenderedNote({ text, path }: { text: string; path: string }): JSX.Element {
  const [html, setHtml] = useState<string>();
  useEffect(() => {
    // Loaded at the first note, being larger than the rest of the dashboard. Without it, the text is shown as it is.
    import("./markdown.ts").then(({ renderNote }) => setHtml(renderNote(text, path))).catch(() => setHtml(undefined));
  }, [text, path]);
  if (html === undefined) return <p class="prose words">{text}</p>;
  // renderNote escapes every character of the note.
  return <div class="prose" dangerouslySetInnerHTML={{ __html: html }} />;
}

type EditorProps = { path: string; text: string; current: Output<"note"> | undefined };

function Editor({ path, text, current }: EditorProps): JSX.Element {
  const act = useAction();
  const base = Number(useDraft(baseOf(path)) ?? 0);
  const overtaken = current ? current.version > base : base > 0;
  const save = (over: number): Promise<void> =>
    act(async () => {
      const condition = over ? { ifMatch: over } : { ifNoneMatch: "*" };
      const { version, warning } = await callApi("putNote", { path, text, ...condition });
      setDraft(baseOf(path), String(version));
      clearSent(textOf(path), text);
      return warning ? `Saved version ${version}. ${warning}` : `Saved version ${version}.`;
    });
  return (
    <form class="editor" onSubmit={submitHandler(() => save(base))}>
      <DraftBox draft={textOf(path)} label={`Text of ${path}`} />
      <div class="actions">
        <button type="submit" class="primary">
          Save
        </button>
        <Button class="quiet" label="Discard" onClick={() => setDraft(textOf(path), undefined)} />
      </div>
      {overtaken && (
        <div class="notice" role="alert">
          <p>
            {current ? `${current.by} saved version ${current.version}, below,` : "This note was deleted"} while you
            were writing. Take in what you need, then{" "}
            <Button class="link" label="save yours over it" onClick={() => save(current?.version ?? 0)} />.
          </p>
          {current && <p class="words">{current.text}</p>}
        </div>
      )}
    </form>
  );
}

export function Note({ path }: { path: string }): JSX.Element {
  const { data, error } = usePolling("note", { path }, 4000);
  const act = useAction();
  const draft = useDraft(textOf(path));
  const gone = error?.status === 404;
  const note = gone ? undefined : data;
  const move = (to: "ready" | "release"): Promise<void> =>
    act(async () => `It is now ${(await callApi("moveItem", { path, move: to })).state}.`);
  const aside = draft === undefined && (note || gone) && (
    <>
      {note?.state === "draft" && <Button class="quiet" label="Mark ready" onClick={() => move("ready")} />}
      {note?.state === "claimed" && <Button class="quiet" label="Release" onClick={() => move("release")} />}
      <Button label={note ? "Edit" : "Write it"} onClick={() => startEditing(path, note)} />
    </>
  );
  return (
    <Panel title={path} aside={aside}>
      {note && (
        <p class="meta byline">
          <QueueState note={note} />
          <span>
            version {note.version} by {note.by}
          </span>
          <Ago at={note.at} />
          {note.owner && <span>kept by {note.owner}</span>}
        </p>
      )}
      {draft !== undefined && (note || gone) ? (
        <Editor path={path} text={draft} current={note} />
      ) : note ? (
        <RenderedNote text={note.text} path={path} />
      ) : (
        <Loading error={error} />
      )}
    </Panel>
  );
}
