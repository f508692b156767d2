import type { JSX } from "preact";
import { LinkedText, type Overview } from "./components.tsx";
import { MessageItem } from "./conversation.tsx";

/** An incident's details. For a dispute, each side's own messages stand in place of their shortened form. */
export function IncidentWords({
  details,
  dispute,
}: Pick<Overview["incidents"][number], "details" | "dispute">): JSX.Element {
  return (
    <>
      {dispute && (
        <div class="quoted">
          {dispute.positions.map(({ about: _about, ...message }) => (
            <MessageItem key={message.id} message={message} />
          ))}
        </div>
      )}
      {(dispute?.otherDetails ?? details).map((line) => (
        <p key={line} class="detail">
          <LinkedText text={line} />
        </p>
      ))}
    </>
  );
}
