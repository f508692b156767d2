import { createServer, type IncomingMessage, type Server, STATUS_CODES } from "node:http";
import { type Webhook, WebhookVerificationError } from "standardwebhooks";
import { MAX_MESSAGE_BYTES } from "../../../protocols/core/rule-defaults.ts";
import { mayHoldSos } from "../../../protocols/messages/oversize.ts";
import { signerOf } from "../../http/signed.ts";
import type { ChatListener } from "../port.ts";
import { eventOf, gatewayEventSchema } from "./inbound.ts";
import type { WebhookSetup } from "./platform.ts";

/** Room for the longest message, even with every character escaped. */
const MAX_BODY_BYTES = 8 * MAX_MESSAGE_BYTES;
const REQUEST_TIMEOUT_MS = 30_000;

interface Reply {
  readonly status: number;
  readonly body: object;
  readonly headers?: Readonly<Record<string, string>>;
}

function problem(status: number, detail: string, headers = {}): Reply {
  const body = { title: STATUS_CODES[status], status, detail };
  return { status, body, headers: { "content-type": "application/problem+json", ...headers } };
}

const NOT_STORED = problem(503, "That was not stored. Send it again.", { "retry-after": "1" });

/** Takes the gateway's signed deliveries, on any path, and answers 2xx only once one is committed. */
export function serverFor(setup: WebhookSetup, listener: ChatListener): Server {
  const signer = signerOf(setup.settings.secret);
  return createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, async (request, response) => {
    const { status, body, headers } = await receive(request, signer, setup, listener).catch(() => NOT_STORED);
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
}

async function receive(
  request: IncomingMessage,
  signer: Webhook,
  setup: WebhookSetup,
  listener: ChatListener,
): Promise<Reply> {
  if (request.method !== "POST") return problem(405, "Post a signed JSON event here.", { allow: "POST" });
  const body = await bodyOf(request);
  if (!body) return problem(413, `A request is at most ${MAX_BODY_BYTES} bytes.`);
  let json: unknown;
  try {
    json = signer.verify(body, request.headers as Record<string, string>);
  } catch (error) {
    if (!(error instanceof WebhookVerificationError)) return problem(400, "The body is not JSON.");
    return problem(401, `${error.message}. Sign the exact body with the shared secret and the current time.`);
  }
  const parsed = gatewayEventSchema.safeParse(json);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    return problem(400, `${issue?.path.join(".") || "body"}: ${issue?.message}`);
  }
  const event = eventOf(parsed.data, String(request.headers["webhook-id"]), setup);
  // The rules take an SOS from a message that is too long, and answer in the chat if there turns out to be none.
  if (event?.type === "message" && Buffer.byteLength(event.text) > MAX_MESSAGE_BYTES && !mayHoldSos(event.text)) {
    return problem(413, `A message is at most ${MAX_MESSAGE_BYTES} bytes.`);
  }
  const [answer] = event ? await listener.commit([event]) : [];
  return setup.discovering ? NOT_STORED : { status: 200, body: { answer } };
}

/** Undefined as soon as it is past the limit. The rest is discarded, so that the sender can still read the refusal. */
function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) resolve(undefined);
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(Buffer.concat(chunks))).on("error", reject);
  });
}
