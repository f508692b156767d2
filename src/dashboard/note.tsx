import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Output } from "../operations/catalogue.ts";
import { setParams, useParam } from "./address.ts";
import { type Action, callApi, discardDraft, useAction, usePolling } from "./api.ts";
import { Badge, Button, DraftBox, Empty, Loading, Panel, submitHandler } from "./components.tsx";
import { clearSent, setDraft, useDraft } from "./drafts.ts";
import { NoteVersions, saveNote } from "./note-versions.tsx";
import { RenderedNote } from "./rendered-note.tsx";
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

type EditorProps = { path: string; text: string; current: Output<"note"> | undefined };

function Editor({ path, text, current }: EditorProps): JSX.Element {
  const act = useAction();
  const base = Number(useDraft(baseOf(path)) ?? 0);
  const form = useRef<HTMLFormElement>(null);
  // The button that opened the editor is gone, so the keyboard's focus goes here.
  useEffect(() => form.current?.querySelector("textarea")?.focus({ preventScroll: true }), []);
  const overtaken = current ? current.version > base : base > 0;
  const save = (over: number, state?: "draft"): Promise<void> =>
    act(async () => {
      const { version, warning } = await saveNote(path, text, over, state);
      setDraft(baseOf(path), String(version));
      clearSent(textOf(path), text);
      return warning ? `Saved version ${version}. ${warning}` : `Saved version ${version}.`;
    });
  return (
    <form ref={form} class="editor" onSubmit={submitHandler(() => save(base))}>
      <DraftBox draft={textOf(path)} label={`Text of ${path}`} />
      <div class="actions">
        <button type="submit" class="primary">
          Save
        </button>
        {!current && <Button label="Save as a queue draft" onClick={() => save(base, "draft")} />}
        <Button class="quiet" label="Discard" onClick={() => discardDraft(textOf(path))} />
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

/** The moves that an owner can make with a note in its folder's queue. */
function QueueButtons({ note: { path, state } }: { note: ListedNote }): JSX.Element {
  const act = useAction();
  const move =
    (to: "draft" | "ready" | "release", back?: "draft" | "ready"): Action =>
    async () => {
      const moved = await callApi("moveItem", { path, move: to });
      return {
        text: moved.state === "draft" ? "It is now a draft." : `It is now ${moved.state}.`,
        undo: back && move(back),
      };
    };
  return (
    <>
      {!state && <Button class="link" label="Make a queue draft" onClick={() => act(move("draft"))} />}
      {state === "draft" && <Button class="link" label="Mark ready" onClick={() => act(move("ready", "draft"))} />}
      {state === "ready" && <Button class="link" label="Back to draft" onClick={() => act(move("draft", "ready"))} />}
      {state === "claimed" && <Button class="link" label="Release" onClick={() => act(move("release"))} />}
    </>
  );
}

export function Note({ path }: { path: string }): JSX.Element {
  const { data, error } = usePolling("note", { path }, 4000);
  const draft = useDraft(textOf(path));
  const [showsVersions] = useParam("versions");
  const gone = error?.status === 404;
  const note = gone ? undefined : data;
  if (!note && !gone) {
    return (
      <Panel title={path}>
        <Loading error={error} />
      </Panel>
    );
  }
  const toggleVersions = (): void => setParams({ versions: showsVersions ? undefined : "1", version: undefined });
  const aside = draft === undefined && (
    <>
      <button type="button" class="quiet" aria-expanded={showsVersions !== ""} onClick={toggleVersions}>
        Versions
      </button>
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
          {draft === undefined && <QueueButtons note={note} />}
        </p>
      )}
      {draft !== undefined ? (
        <Editor path={path} text={draft} current={note} />
      ) : showsVersions ? (
        <NoteVersions path={path} current={note} />
      ) : note ? (
        <RenderedNote text={note.text} path={path} />
      ) : (
        <Empty>There is no note at this path. If it was deleted, Versions can bring it back.</Empty>
      )}
    </Panel>
  );
}
