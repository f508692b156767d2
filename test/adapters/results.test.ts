import { expect, it } from "vitest";
import { wasNeverSent } from "../../adapters/results.ts";

it("tells a request that never left from one that may have arrived", () => {
  const before = ["ECONNREFUSED", "EHOSTUNREACH", "CERT_HAS_EXPIRED", "UNABLE_TO_VERIFY_LEAF_SIGNATURE"];
  expect([...before, "ECONNRESET", "ETIMEDOUT", "UND_ERR_SOCKET", undefined].filter(wasNeverSent)).toEqual(before);
});
