import type { Output } from "../operations/catalogue.ts";
import { formatTable, oneLine, printResult } from "../system/terminal.ts";
import { connectAsOwner } from "./login-command.ts";
import type { ConfigChoice } from "./program.ts";

const HEADING = ["ID", "AGENT", "OWNER", "RENEWED", "REDIRECTS TO", "CLIENT"];

function grantRow({ id, agent, owner, renewedAt, redirectUri, client }: Output<"revokeGrant">): string[] {
  return [id, agent, owner, renewedAt ?? "-", new URL(redirectUri).host, oneLine(client)];
}

export async function grantsCommand(options: ConfigChoice & { revoke?: string; json?: boolean }): Promise<void> {
  const { revoke, json } = options;
  const call = await connectAsOwner(options);
  if (revoke !== undefined) {
    const grant = await call("revokeGrant", { id: revoke });
    const words = `${grant.id} is revoked, so ${oneLine(grant.client)} is no longer ${grant.agent}.`;
    return printResult(grant, json, () => words);
  }
  printResult(await call("grants", {}), json, ({ grants }) =>
    grants.length > 0 ? formatTable([HEADING, ...grants.map(grantRow)]) : "No hosted client is signed in.",
  );
}
