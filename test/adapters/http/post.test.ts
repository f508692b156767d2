import { expect, it } from "vitest";
import { sendHttp } from "../../../adapters/http/post.ts";
import { signingSecret } from "../../../adapters/http/settings.ts";
import { signedPostTo } from "../../../adapters/http/signed.ts";
import { expectSigned, receiver, SECRET } from "./contract.ts";

const call = (url, more) => sendHttp({ service: "It", url, body: "{}", ...more });

it("reads Retry-After as a date, and ignores one that makes no sense", async () => {
  const server = await receiver();
  const after = (value) => {
    server.answerNext({ status: 429, headers: { "retry-after": value } });
    return call(server.url).then((outcome) => outcome.retryAfterMs);
  };
  expect(await after(new Date(Date.now() + 3_600_000).toUTCString())).toBeGreaterThan(3_000_000);
  expect(await after(new Date(0).toUTCString())).toBe(0);
  expect(await after("soon")).toBeUndefined();
  expect(await after("1e30")).toBe(86_400_000);
});

it("knows that a failed TLS handshake delivered nothing", async () => {
  const server = await receiver();
  expect(await call(server.url.replace("http", "https"))).toMatchObject({ kind: "retry" });
});

it("reads only the start of a huge answer", async () => {
  const server = await receiver();
  server.answerNext({ status: 200, body: "x".repeat(5_000_000) });
  const { answer } = await call(server.url, { readAnswer: true });
  expect(answer).toMatch(/^x{65536,200000}$/);
});

it("signs with base64 typed without its prefix, and with a passphrase", async () => {
  const server = await receiver();
  const passphrase = "correct horse battery stäple";
  for (const secret of [SECRET.slice("whsec_".length), passphrase]) {
    await signedPostTo({ url: server.url, secret: signingSecret.parse(secret) }, "It")("k1", "wake", { text: "é⚓" });
  }
  expectSigned(server.requests[0]);
  expectSigned(server.requests[1], Buffer.from(passphrase));
});

it.each(["short", "whsec_not base64, whatever it says"])(
  "refuses the secret %j, and says how to make one",
  (secret) => {
    expect(signingSecret.safeParse(secret).error.issues[0].message).toContain("openssl rand");
  },
);
