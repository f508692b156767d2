import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { freePort } from "./free-port.ts";
import { startReceiver } from "./receiver.ts";

export const GATEWAY_SECRET = `whsec_${Buffer.from("the fake gateway's signing key").toString("base64")}`;

export function signedHeaders(body, { id = randomUUID(), at = new Date(), secret = GATEWAY_SECRET } = {}) {
  return {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(at.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, at, body),
  };
}

/** A chat gateway that keeps the webhook protocol. `settings` is the `platforms.webhook` that points at it. */
export async function startGateway() {
  const listen = await freePort();
  const posts = [];
  const reactions = [];
  const confirmed = [];
  /** The content of each file, by its id. */
  const files = new Map();
  const state = { secret: GATEWAY_SECRET, nextSend: undefined, closed: false };
  let backlog = Promise.resolve();

  function send(key, data) {
    const how = state.nextSend;
    state.nextSend = undefined;
    if (how === "rate-limit") return { status: 429, headers: { "retry-after": "2" } };
    if (how === "permanent") return { status: 400, body: data.text };
    if (!posts.some((post) => post.key === key)) posts.push({ ...data, key, id: `p${posts.length}`, pinned: false });
    const { id } = posts.find((post) => post.key === key);
    return how === "after-posting" ? { status: 502 } : { status: 200, body: JSON.stringify({ id }) };
  }

  const server = await startReceiver(async ({ body, headers, json: { type, data } }) => {
    try {
      new Webhook(state.secret).verify(body, headers);
    } catch {
      return { status: 401 };
    }
    if (type === "message.send") return send(headers["webhook-id"], data);
    if (type === "file.get") return { status: files.has(data.id) ? 200 : 404, body: files.get(data.id) };
    if (type === "ping" && data.catchUp) await backlog;
    if (type === "message.react") reactions.push(data);
    if (type === "message.edit" || type === "message.pin") {
      const post = posts.find(({ id }) => id === data.id);
      if (!post) return { status: 404 };
      Object.assign(post, type === "message.pin" ? { pinned: true } : data);
    }
    return { status: 204 };
  });

  /** One try, with any body. */
  const post = (body, headers = signedHeaders(body)) =>
    fetch(`http://127.0.0.1:${listen}/`, { method: "POST", body, headers });

  return {
    ...server,
    settings: { url: server.url, secret: GATEWAY_SECRET, listen },
    state,
    posts,
    reactions,
    confirmed,
    files,
    post,
    /** Queues an event, which is sent in order until it is confirmed. */
    deliver(type, data) {
      const body = JSON.stringify({ type, data });
      const headers = signedHeaders(body);
      backlog = backlog.then(async () => {
        while (!state.closed) {
          if ((await post(body, headers).catch(() => undefined))?.ok) return void confirmed.push(data.id);
          await sleep(20);
        }
      });
    },
    close() {
      state.closed = true;
      return server.close();
    },
  };
}
