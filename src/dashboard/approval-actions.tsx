import type { JSX } from "preact";
import { callApi, useAction } from "./api.ts";
import { Button, DraftBox } from "./components.tsx";
import { clearSent, useDraft } from "./drafts.ts";

/** The answers to a request for approval. No key submits the box, so typing can never approve. */
export function ApprovalActions({ id, draft }: { id: string; draft: string }): JSX.Element {
  const act = useAction();
  const words = useDraft(draft) ?? "";
  const send = (name: "approve" | "deny" | "ask"): Promise<void> =>
    act(async () => {
      const { text } = await callApi("command", { command: `/${name} ${id} ${words}` });
      clearSent(draft, words);
      return text;
    });
  return (
    <div class="actions">
      <Button label="Approve" class="primary" onClick={() => send("approve")} />
      <Button label="Deny" onClick={() => send("deny")} />
      <div class="ruling">
        <DraftBox draft={draft} label={`Reason or question on ${id}`} placeholder="A reason, or a question…" />
        <Button label="Ask" onClick={() => send("ask")} />
      </div>
    </div>
  );
}
