import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { WebClient } from "@slack/web-api";
import { WebSocketServer } from "ws";
import { freePort } from "../fakes/free-port.ts";
import { listen, sendJson } from "../fakes/loopback.ts";
import { npmPackage } from "./install.ts";

// Keep the exact version: later releases under this name are an unrelated package.
const folder = npmPackage("emulate", "0.12.2");
const { createEmulator } = await import(pathToFileURL(join(folder, "dist/api.js")).href);

const NAMES = ["watchbill", "lead", "atlas"];

/**
 * Vercel's Slack emulator, with the channels `work` and `humans`. It has no Socket Mode, so a proxy in front of it opens
 * a socket that carries no events. Watchbill therefore hears only what it reads from the emulator's history.
 */
export async function startSlackEmulator({ onTestFinished }) {
  const seed = {
    users: NAMES.map((name) => ({ name })),
    channels: [{ name: "work" }, { name: "humans" }],
    tokens: NAMES.map((name) => ({ token: `xoxb-emulated-${name}`, user: name })),
  };
  const port = await freePort();
  const emulator = await createEmulator({ service: "slack", hostname: "127.0.0.1", port, seed: { slack: seed } });
  const root = `http://127.0.0.1:${port}`;
  const proxy = await listen(async ({ url, headers }, response, body) => {
    if (url === "/api/apps.connections.open")
      return sendJson(response, 200, { ok: true, url: proxy.url.replace("http", "ws") });
    const passed = { authorization: headers.authorization, "content-type": headers["content-type"] };
    const answer = await fetch(root + url, { method: "POST", headers: passed, body });
    sendJson(response, answer.status, await answer.json());
  });
  const sockets = new WebSocketServer({ server: proxy.server });
  sockets.on("connection", (socket) => socket.send(JSON.stringify({ type: "hello", num_connections: 1 })));
  onTestFinished(() => Promise.all([proxy.close(), emulator.close()]));

  const as = (name: string) => new WebClient(`xoxb-emulated-${name}`, { slackApiUrl: `${root}/api/` });
  const idsOf = (list) => Object.fromEntries(list.map(({ name, id }) => [name, id]));
  return {
    settings: { botToken: "xoxb-emulated-watchbill", appToken: "xapp-emulated", apiRoot: `${proxy.url}/api` },
    /** A Web API client that acts as this member. */
    as,
    users: idsOf((await as("lead").users.list({})).members),
    channels: idsOf((await as("lead").conversations.list()).channels),
    /** Asks for a new socket, as Slack does every few hours. Watchbill then reads the history. */
    refreshSockets() {
      for (const socket of sockets.clients) socket.send(JSON.stringify({ type: "disconnect", reason: "warning" }));
    },
  };
}
