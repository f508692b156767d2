import { expect, test } from "vitest";
import { RuleContext } from "../../../protocols/context/rule-context.ts";
import { InMemoryRecords } from "../../../protocols/ledger/closed-records.ts";
import { Records } from "../../../protocols/records/records.ts";
import { DAY, MINUTE } from "../../../protocols/time/duration.ts";
import { approveGrant, exchangeToken } from "../../../src/auth/oauth-grants.ts";
import { CALLBACK, configOf } from "./oauth-server.ts";

const { team } = configOf({ owners: { lead: {} }, agents: { sage: { owner: "lead" } } });

/** A grant whose client signed in at minute 0. `refresh` gives the next refresh token, or undefined where it is refused. */
function signedIn() {
  const records = new Records(new InMemoryRecords());
  const at = (minute: number) => new RuleContext(team, records, DAY + minute * MINUTE);
  let count = 0;
  const issued = (kind) => ({ id: `${kind} ${++count}`, kind, expiresAt: 90 * DAY });
  const refresh = (minute: number, spent: string | undefined) => {
    const next = { access: issued("access"), refresh: issued("refresh") };
    return exchangeToken(at(minute), { grant: "G1", spent, ...next }) ? next.refresh.id : undefined;
  };
  const code = issued("code");
  const client = { client: "c", clientName: "Helper", redirectUri: CALLBACK, resource: "r" };
  approveGrant(at(0), { ...client, owner: "lead", agent: "sage", code });
  return { first: refresh(0, code.id), refresh };
}

test.each([0, 1, 2, 3])("after a burst of refreshes, the client can keep any answer: %i", (kept) => {
  const { first, refresh } = signedIn();
  const answers = [refresh(61, first), refresh(61, first)];
  answers.push(refresh(63, answers[0]), refresh(63, first));
  expect(refresh(183, refresh(122, answers[kept]))).toMatch(/^refresh/);
});

test.each([1, 4, 20, 59, 60])(
  "a second holder that refreshes every %i minutes ends the grant within two hours",
  (every) => {
    for (const stolenAt of [1, 30, 59, 60]) {
      const { first, refresh } = signedIn();
      const held = { client: first, thief: first };
      for (let minute = 1; minute <= stolenAt + 120; minute++) {
        if (minute >= stolenAt && (minute - stolenAt) % every === 0) held.thief = refresh(minute, held.thief);
        if (minute % 60 === 0) held.client = refresh(minute, held.client);
      }
      const after = { client: refresh(stolenAt + 120, held.client), thief: refresh(stolenAt + 120, held.thief) };
      expect({ stolenAt, ...after }).toEqual({ stolenAt, client: undefined, thief: undefined });
    }
  },
);
