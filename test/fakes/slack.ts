import type { IncomingMessage, ServerResponse } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";
import { type Loopback, listen, sendJson } from "./loopback.ts";
import { type Json, Refusal, SELF, Workspace } from "./slack-workspace.ts";

/** How a call goes wrong. With `after`, it takes effect first. */
export interface Fault {
  readonly status?: number;
  /** The whole answer, with status 200. */
  readonly body?: object;
  /** Seconds, for a 429. */
  readonly retryAfter?: number;
  /** An `ok: false` answer. */
  readonly error?: string;
  /** Cuts the connection in place of an answer. */
  readonly drop?: boolean;
  /** The call waits for this, and then goes on as the other fields say. */
  readonly until?: Promise<unknown>;
  readonly after?: boolean;
  /** How many calls it applies to: one, unless given. */
  times?: number;
  readonly when?: (args: Json) => boolean;
}

export interface Envelope {
  readonly id: string;
  readonly type: string;
  readonly payload: Json;
  attempts: number;
  /** What the app answered, once it has acknowledged. */
  ack?: Json;
}

export interface FakeSlackOptions {
  /** Ids of the channels that the app is in. */
  readonly channels?: readonly string[];
  /** Ids of people. */
  readonly users?: readonly string[];
  /** User ids of other bots. Each one's bot id is the same with a `B` first. */
  readonly bots?: readonly string[];
}

const SCOPE_FOR: Record<string, string> = {
  "chat.postMessage": "chat:write",
  "chat.update": "chat:write",
  "chat.postEphemeral": "chat:write",
  "reactions.add": "reactions:write",
  "pins.add": "pins:write",
  "conversations.open": "im:write",
  "conversations.info": "channels:read",
  "conversations.history": "channels:history",
  "conversations.replies": "channels:history",
  "users.info": "users:read",
  "bots.info": "users:read",
  "files.info": "files:read",
};

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/**
 * Slack's Web API and Socket Mode on loopback. Each event goes to one socket, the app's own posts and edits come back
 * as events, and an event that is not acknowledged comes again only on `retryUnacked`, as Slack's does minutes later.
 */
export class FakeSlack extends Workspace {
  readonly botToken = "xoxb-0000-fake-bot-token";
  readonly appToken = "xapp-1-fake-app-token";
  readonly scopes = new Set([...Object.values(SCOPE_FOR), "groups:history", "groups:read", "im:history", "commands"]);
  /** With it off, a socket still opens and greets, but carries no events. */
  socketMode = true;
  /** Sockets that other programs hold. Slack allows ten in all. */
  otherSockets = 0;
  /** Tokens that Slack now refuses. */
  readonly revoked = new Set<string>();
  readonly calls: { method: string; args: Json }[] = [];
  readonly envelopes: Envelope[] = [];
  readonly sockets = new Set<WebSocket>();
  /** How many sockets have ever been opened. */
  connections = 0;
  /** Called as each call arrives, and as each envelope is acknowledged. */
  onCall: (method: string, args: Json) => void = () => {};
  onAck: (envelope: Envelope) => void = () => {};
  readonly #files = new Map<string, { info: Json; content: string | Buffer }>();
  readonly #faults = new Map<string, Fault[]>();
  #loopback!: Loopback;

  static async start({ channels = ["C0WORK"], users = [], bots = [] }: FakeSlackOptions = {}) {
    const slack = new FakeSlack();
    for (const id of channels) slack.channels.set(id, { name: id.slice(2).toLowerCase(), member: true });
    for (const id of [...users, ...bots])
      slack.users.set(id, { name: id.slice(2).toLowerCase(), bot: bots.includes(id) ? `B${id.slice(1)}` : undefined });
    slack.methods["files.info"] = ({ file }) => {
      if (!slack.#files.has(file)) throw new Refusal("file_not_found");
      return { file: slack.#files.get(file)?.info };
    };
    slack.onEvent = (event) => slack.emit(event);
    slack.#loopback = await listen((request, response, body) => slack.#serve(request, response, body));
    new WebSocketServer({ server: slack.#loopback.server }).on("connection", (socket) => slack.#greet(socket));
    return slack;
  }

  /** What a config holds under `platforms.slack`. */
  get settings() {
    return { botToken: this.botToken, appToken: this.appToken, apiRoot: `${this.#loopback.url}/api` };
  }

  /** The app's own messages, oldest first. */
  get posts() {
    return this.messages.filter(({ bot_id }) => bot_id === SELF.bot);
  }

  /** Posts plain text as a person or a bot, and returns its `ts`. `fields` adds or overrides raw ones, such as `thread_ts`. */
  say(channel: string, user: string, text: string, fields: Json = {}) {
    const { name, bot } = this.users.get(user) ?? {};
    const asBot = bot && { bot_id: bot, app_id: "A0OTHER", bot_profile: { id: bot, name } };
    return this.add(channel, { user, ...asBot, text: escaped(text), ...fields }).ts;
  }

  /** Keeps a file, and gives it as a message's `files` holds it. */
  addFile(name: string, mimetype: string, content: string | Buffer, fields: Json = {}) {
    const id = `F0${this.#files.size}`;
    const url_private = `${this.#loopback.url}/files-pri/T0TEAM-${id}/${encodeURIComponent(name)}`;
    const info = { id, name, mimetype, size: Buffer.byteLength(content), mode: "hosted", url_private, ...fields };
    this.#files.set(id, { info, content });
    return info;
  }

  edit(ts: string, text: string, fields: Json = {}) {
    this.change(ts, { text: escaped(text), edited: { user: this.message(ts).user, ts: this.nextTs() }, ...fields });
  }

  /** Starts a streamed reply, and returns a function that ends it with its whole text. Neither step sets `edited`. */
  stream(channel: string, user: string, thread_ts: string, opening: string, fields: Json = {}) {
    const ts = this.say(channel, user, opening, { thread_ts, streaming_state: "in_progress", ...fields });
    return (whole: string) => this.change(ts, { text: escaped(whole), streaming_state: "completed" });
  }

  /** Adds a link preview, which raises `message_changed` with the same words. */
  unfurl(ts: string) {
    this.change(ts, { attachments: [{ from_url: "https://example.com", title: "A preview" }] });
  }

  /** Presses the button with this label on one of the app's messages. */
  press(ts: string, user: string, label: string) {
    const message = this.message(ts);
    const button = (message.blocks as Json[]).flatMap((b) => b.elements ?? []).find((e) => e.text?.text === label);
    if (!button) throw new Error(`That message has no button "${label}"`);
    const now = this.nextTs();
    return this.#enqueue("interactive", {
      type: "block_actions",
      team: { id: "T0TEAM" },
      user: { id: user, team_id: "T0TEAM" },
      channel: { id: message.channel },
      container: { type: "message", channel_id: message.channel, message_ts: ts },
      message,
      trigger_id: `trigger-${now}`,
      actions: [{ ...button, action_ts: now }],
    });
  }

  /** Types a slash command, such as `/watchbill ack I1`. */
  command(channel_id: string, user_id: string, line: string) {
    const [command, ...words] = line.split(" ");
    const typed = { command, text: escaped(words.join(" ")), trigger_id: `trigger-${this.nextTs()}` };
    return this.#enqueue("slash_commands", { team_id: "T0TEAM", channel_id, user_id, ...typed });
  }

  /** Raises any Events API event. */
  emit(event: Json) {
    const event_id = `Ev${this.envelopes.length}`;
    return this.#enqueue("events_api", { type: "event_callback", team_id: "T0TEAM", event_id, event });
  }

  /** The envelope that first carried a message. */
  envelopeOf(ts: string) {
    const envelope = this.envelopes.find(({ payload }) => payload.event?.ts === ts);
    if (!envelope) throw new Error(`No event was raised for ${ts}`);
    return envelope;
  }

  deliver(envelope: Envelope) {
    const { id, type, payload } = envelope;
    const retry_attempt = envelope.attempts++;
    const frame = { envelope_id: id, type, payload, accepts_response_payload: type !== "events_api", retry_attempt };
    if (this.socketMode)
      [...this.sockets][Number(id) % (this.sockets.size + this.otherSockets)]?.send(JSON.stringify(frame));
  }

  retryUnacked() {
    for (const envelope of this.envelopes) if (!envelope.ack && envelope.type === "events_api") this.deliver(envelope);
  }

  fail(method: string, fault: Fault) {
    this.#faults.set(method, [...(this.#faults.get(method) ?? []), { times: 1, ...fault }]);
  }

  /** Takes back every fault and revocation. */
  mend() {
    this.#faults.clear();
    this.revoked.clear();
  }

  /** Cuts every socket without a word. */
  dropSockets() {
    for (const socket of this.sockets) socket.terminate();
    this.sockets.clear();
  }

  /** Asks the app to move to a new socket, as Slack does every few hours. */
  refreshSockets(reason = "refresh_requested") {
    for (const socket of this.sockets) socket.send(JSON.stringify({ type: "disconnect", reason }));
  }

  /** As when the app is uninstalled: both tokens are refused, and sockets are cut. */
  revoke() {
    this.revoked.add(this.botToken).add(this.appToken);
    this.dropSockets();
  }

  close() {
    return this.#loopback.close();
  }

  #enqueue(type: string, payload: Json) {
    const envelope: Envelope = { id: String(this.envelopes.length), type, payload, attempts: 0 };
    this.envelopes.push(envelope);
    this.deliver(envelope);
    return envelope;
  }

  #greet(socket: WebSocket) {
    this.connections++;
    this.sockets.add(socket);
    socket.on("close", () => this.sockets.delete(socket)).on("error", () => {});
    socket.on("message", (data) => {
      const { envelope_id, payload = {} } = JSON.parse(String(data));
      const envelope = this.envelopes[Number(envelope_id)];
      if (!envelope) return;
      envelope.ack = payload;
      this.onAck(envelope);
    });
    const num_connections = this.sockets.size + this.otherSockets;
    const refusal = { type: "disconnect", reason: "too_many_websockets" };
    socket.send(JSON.stringify(num_connections > 10 ? refusal : { type: "hello", num_connections }));
  }

  #answer(method: string, token: string, args: Json): Json {
    const opening = method === "apps.connections.open";
    if (![this.botToken, this.appToken].includes(token)) return { ok: false, error: "invalid_auth" };
    if (this.revoked.has(token)) return { ok: false, error: "token_revoked" };
    if (opening !== (token === this.appToken)) return { ok: false, error: "not_allowed_token_type" };
    const warning = !this.socketMode && { response_metadata: { messages: ["[WARN] Socket Mode is not turned on."] } };
    if (opening) return { ok: true, url: `${this.#loopback.url.replace("http", "ws")}/link/?ticket=fake`, ...warning };
    const [run, needed] = [this.methods[method], SCOPE_FOR[method]];
    if (!run) return { ok: false, error: "unknown_method" };
    if (needed && !this.scopes.has(needed)) return { ok: false, error: "missing_scope", needed };
    try {
      return { ok: true, ...run(args) };
    } catch (error) {
      if (error instanceof Refusal) return { ok: false, error: error.message };
      throw error;
    }
  }

  /** Without the token or the scope, a download gets the sign-in page, with status 200. */
  #serveFile({ url = "", headers }: IncomingMessage, response: ServerResponse) {
    const file = this.#files.get(/T0TEAM-(\w+)/.exec(url)?.[1] ?? "");
    if (headers.authorization !== `Bearer ${this.botToken}` || !this.scopes.has("files:read"))
      response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end("<!DOCTYPE html>Sign in");
    else response.writeHead(file ? 200 : 404, { "content-type": "application/force-download" }).end(file?.content);
  }

  async #serve(request: IncomingMessage, response: ServerResponse, body: string) {
    if (request.url?.startsWith("/files-pri/")) return this.#serveFile(request, response);
    const method = request.url?.replace("/api/", "") ?? "";
    const json = request.headers["content-type"]?.includes("json");
    const args: Json = json ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
    const token = request.headers.authorization?.replace("Bearer ", "") ?? "";
    this.calls.push({ method, args });
    this.onCall(method, args);
    const fault = this.#faults.get(method)?.find(({ times, when }) => times && (when?.(args) ?? true));
    if (fault?.times) fault.times--;
    const early = fault?.after ? this.#answer(method, token, args) : undefined;
    await fault?.until;
    if (fault?.drop) return request.socket.destroy();
    if (fault?.body) return sendJson(response, 200, fault.body);
    if (fault?.error) return sendJson(response, 200, { ok: false, error: fault.error });
    if (fault?.status) {
      const headers = fault.retryAfter === undefined ? {} : { "retry-after": fault.retryAfter };
      return sendJson(response, fault.status, { ok: false }, headers);
    }
    sendJson(response, 200, early ?? this.#answer(method, token, args), { "x-oauth-scopes": [...this.scopes].join() });
  }
}
