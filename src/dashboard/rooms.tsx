import type { JSX } from "preact";
import { usePolling } from "./api.ts";
import { Empty, ListLink, Loading, linkTo, type Overview, Panel, SplitView } from "./components.tsx";
import { Composer, startReply, Transcript } from "./conversation.tsx";

function Room({ room }: { room: string }): JSX.Element {
  const { data, error } = usePolling("roomMessages", { room, limit: 100 });
  return (
    <Panel title={room}>
      {data ? (
        <Transcript messages={data.messages} onReply={(message) => startReply({ room }, message)} />
      ) : (
        <Loading error={error} />
      )}
      {data?.messages.length === 0 && <Empty>Nothing has been said here lately.</Empty>}
      <Composer to={{ room }} />
    </Panel>
  );
}

export function Rooms({ overview: { rooms }, thing }: { overview: Overview; thing: string }): JSX.Element {
  const chosen = thing || (rooms[0]?.name ?? "");
  const list = (
    <Panel title="Rooms">
      <div class="room-list">
        {rooms.map(({ name, platforms }) => (
          <ListLink key={name} href={linkTo("rooms", name)} current={name === chosen}>
            <strong>{name}</strong>
            <span class="meta">{platforms.join(", ") || "only here and in the API"}</span>
          </ListLink>
        ))}
      </div>
    </Panel>
  );
  return (
    <SplitView list={list}>
      <Room key={chosen} room={chosen} />
    </SplitView>
  );
}
