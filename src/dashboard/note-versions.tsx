import type { JSX } from "preact";
import type { Output } from "../operations/catalogue.ts";
import { setParams, useAddress } from "./address.ts";
import { type Action, callApi, useAction, usePolling } from "./api.ts";
import { Badge, Button, ListLink, Loading, linkTo } from "./components.tsx";
import { PageButtons, usePages } from "./pages.tsx";
import { RenderedNote } from "./rendered-note.tsx";
import { Timestamp } from "./time.tsx";

const PAGE = 20;

interface NoteProps {
  readonly path: string;
  /** Undefined where the note is deleted. */
  readonly current: Output<"note"> | undefined;
}

/** Writes only if the note is still at that version. For 0, only if there is no note. */
export const saveNote = (path: string, text: string, over: number, state?: "draft"): Promise<Output<"putNote">> =>
  callApi("putNote", { path, text, state, ...(over ? { ifMatch: over } : { ifNoneMatch: "*" }) });

function EarlierVersion({ path, current, version }: NoteProps & { version: number }): JSX.Element {
  const { data, error } = usePolling("note", { path, version }, 60_000);
  const act = useAction();
  if (!data) return <Loading error={error} />;
  const restore: Action = async () => {
    const saved = await saveNote(path, data.text, current?.version ?? 0);
    setParams({ version: undefined });
    const undo: Action = async () => {
      if (!current) return callApi("deleteNote", { path, ifMatch: saved.version }).then(() => "It is deleted again.");
      return saveNote(path, current.text, saved.version).then(() => `The text of version ${current.version} is back.`);
    };
    return { text: `Restored version ${version}, as version ${saved.version}.`, undo };
  };
  return (
    <>
      <div class="notice actions version-notice">
        <p>
          This is version {version}, by {data.by}. Restoring it makes a new version, and loses none.
        </p>
        <Button class="primary" label="Restore" onClick={() => act(restore)} />
      </div>
      <RenderedNote text={data.text} path={path} />
    </>
  );
}

/** The versions that are kept, and the text of the one that the address names. */
export function NoteVersions({ path, current }: NoteProps): JSX.Element {
  const { params } = useAddress();
  const pages = usePages<number>();
  const { data, error } = usePolling("noteHistory", { path, limit: PAGE, after: pages.cursor }, 4000);
  const chosen = Number(params.version) || current?.version;
  if (!data) return <Loading error={error} />;
  return (
    <>
      {!current && data.deleted && (
        <p class="meta byline">
          Deleted by {data.deleted.by} <Timestamp at={data.deleted.at} />
        </p>
      )}
      <nav class="versions" aria-label="Versions">
        {data.versions.map(({ version, by, at, bytes }) => (
          <ListLink
            key={version}
            href={linkTo("notes", path, { ...params, version: String(version) })}
            current={version === chosen}
          >
            <span class="meta">
              <strong>Version {version}</strong> <span>{by}</span> <Timestamp at={at} />
              <span>{bytes.toLocaleString("en")} bytes</span>
              {version === current?.version && <Badge tone="good">current</Badge>}
            </span>
          </ListLink>
        ))}
      </nav>
      <PageButtons pages={pages} next={data.next} labels={["Newer versions", "Older versions"]} />
      {chosen && chosen !== current?.version ? (
        <EarlierVersion key={chosen} path={path} current={current} version={chosen} />
      ) : (
        current && <RenderedNote text={current.text} path={path} />
      )}
    </>
  );
}
