import { expect, test } from "vitest";
import { parse } from "../../../protocols/grammar/parse.ts";
import { names } from "./roster.ts";

const LINES = {
  error: [
    "⚠️ The model provider turned this request down. Give it a minute and try again.",
    "⚠️ Could not sign in to the AI service with the stored key. Run `openclaw doctor` on the host.",
    "⏱️ Too many calls have reached the AI model service. Use /retry in a while.",
    "⚠️ I couldn't answer, since this conversation no longer fits. Use /new to begin again.",
    "❌ Your message was not handled. Please send it again.",
    ":warning: The selected model is not available on this plan. Pick another model.",
    "Gemini is not responding at the moment. Please wait a little, then try again.",
    "Couldn't connect to Acme. The saved login has lapsed.",
    "@juno ⚠️ The AI service has a billing problem. Check your balance.",
    "LLM request failed: socket closed.",
    "❌ Non-retryable error (HTTP 402): no balance",
    "❌ Max retries (5) used up.",
    "🔐 The key was refused — switching to fallback provider...",
    "⏱️ Throttled. Waiting 8.0s (attempt 1/4)...",
    "⚠️ Nothing came from the model, retrying after an empty stream",
    "Acme turned the key down, so the model can't be reached.\n\nProvider said: HTTP 401",
    "⚠️ Acme is restarting — your current task will be interrupted. I'll pick it up afterwards.",
    "Error calling LLM: connection reset",
    "⚠️ You have hit your Acme usage limit. Try again at noon.",
    "Invalid API key · Run /login to continue",
    "API Error: 401 bad credentials",
    "unexpected status 402 Payment Required: no credit left",
    "stream disconnected before the first token",
  ],
  busy: [
    "⏳ In the middle of another run (iteration 12/60). Your message waits in the queue.",
    "⚡ Interrupting the active run (2 min elapsed). I'll get to your message next.",
    "⏳ Working… (6 min)",
    "⏳ Gateway restarting, no new work is taken.",
    "Your message has been queued.",
    "📬 Message received, and it runs after the current task.",
    "🤔 Processing your message…",
  ],
  progress: [
    '💻 terminal: "make check"',
    "🔎 Web Search: postgres vacuum settings",
    "📖 read_file...",
    '🛠️ Exec: `ls -la`\n📝 write_file: "notes.md"',
  ],
};

test.each(Object.entries(LINES).flatMap(([kind, texts]) => texts.map((text) => [text, kind])))(
  "%j is a gateway's %s line",
  (text, kind) => expect(parse(text, names).noise).toBe(kind),
);

test.each([
  "Service unavailable (503) is what the courier's API returns, and the labels have to wait.",
  "Rate limit exceeded: the CRM takes 100 calls a minute at most.",
  "Internal server error: the basket page throws when it is empty.",
  "Request timed out. The replica is probably still catching up.",
  "API error: the payload has no sku field, patch is in review.",
  "Context overflow was behind the crash, fixed now.",
  "Invalid API key for the mail service in staging, needs an owner.",
  "⚠️ The deploy failed. Try again after the migration.",
  "⚠️ The payment gateway timed out. Try again later.",
  "⚠️ The model failed on 12 of the test cases.",
  "⚠️ The AI service rejected my batch, I'll split it and try again.",
  "Your request for the March figures cannot be met from the CRM.",
  "The /login page gives an error to guests.",
  "⏳ Still working on the migration, about 20 minutes left.",
  "Training is at iteration 40/90, loss 0.31.",
  "Queued the export for tonight.",
  "📝 Note: the backup runs at 03:00",
  "🚀 deployed...",
  '💻 terminal: "make check"\nAll of them pass, so the branch can be merged.',
  "⚠️ SendGrid is down, switching to fallback provider Postmark for password resets.",
  "❌ Non-retryable error from Adyen on 14 payouts (invalid IBAN). The list is in the sheet.",
  "❌ Webhook delivery failed after 3 retries. The customer's endpoint has an expired cert.",
  "❌ API call failed after 3 retries: Stripe returned 503. @juno hold the invoices",
  "⚠️ The payment provider rejected the test cards.",
  "⚠️ Request timed out on /reports/annual in the load test.",
  "❌ Model export failed: ONNX doesn't support the custom op.",
  "🔄 Primary database failed over to the standby at 03:10.",
])("%j is the agent's own talk", (text) => expect(parse(text, names).noise).toBeNull());

test("a handoff whose task reads like a banner is still a handoff", () => {
  const subject = "LLM request failed: socket closed";
  expect(parse(`@atlas HANDOFF: ${subject}`, names).statements).toMatchObject([{ type: "handoff", subject }]);
});
