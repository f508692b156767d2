import { createHttpCaller } from "../client/http-client.ts";
import { waitForVerdict } from "../client/wait-for-verdict.ts";
import { oneLine, printResult } from "../system/terminal.ts";

export async function askCommand(words: readonly string[], { json }: { readonly json?: boolean }): Promise<void> {
  const call = createHttpCaller();
  const { id } = await call("askApproval", { text: words.join(" ") });
  process.stderr.write(`Asked as ${id}. Waiting for the answer.\n`);
  const approval = await waitForVerdict(call, id);
  process.exitCode = approval.verdict === "approved" ? 0 : 1;
  printResult(approval, json, ({ verdict, by, reason }) =>
    oneLine(`${id} ${verdict}${by ? ` by ${by}` : ""}${reason ? `: ${reason}` : ""}`),
  );
}
