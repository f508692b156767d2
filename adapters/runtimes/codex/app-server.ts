import { once } from "node:events";
import { accessSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import type { Environment } from "../port.ts";
import { codexHomeOf } from "./config.ts";

const ANSWERS_WITHIN_MS = 10_000;

/** A connection to the background server in which Codex runs the sessions of a terminal. */
export interface AppServer {
  /** Rejects if the server refuses, closes or does not answer. */
  request<Result>(method: string, params: object): Promise<Result>;
  /** Also gets the server's requests, such as for an approval. Those are left for the session's user to answer. */
  onNotification<Params>(listener: (method: string, params: Params) => void): void;
  onClose(listener: () => void): void;
  close(): void;
}

/** Rejects if that server is not running. */
export async function connectToAppServer(env: Environment): Promise<AppServer> {
  const path = join(codexHomeOf(env), "app-server-control", "app-server-control.sock");
  // With no server, an unattended run follows, and it should not wait for this library to load.
  accessSync(path);
  const { WebSocket } = await import("ws");
  const socket = new WebSocket("ws://localhost/", {
    createConnection: () => createConnection(path),
    handshakeTimeout: ANSWERS_WITHIN_MS,
    perMessageDeflate: false,
  });
  const closed = new AbortController();
  socket.on("error", () => undefined).on("close", () => closed.abort());
  socket.on("message", (data) => {
    const { id, method, params, ...answer } = JSON.parse(String(data));
    if (method) socket.emit("notification", method, params);
    else socket.emit(`answer ${id}`, answer);
  });
  await once(socket, "open");
  let lastId = 0;
  return {
    async request(method, params) {
      const id = ++lastId;
      socket.send(JSON.stringify({ id, method, params }));
      const signal = AbortSignal.any([closed.signal, AbortSignal.timeout(ANSWERS_WITHIN_MS)]);
      const [{ result, error }] = await once(socket, `answer ${id}`, { signal });
      if (error) throw new Error(error.message);
      return result;
    },
    onNotification: (listener) => void socket.on("notification", listener),
    onClose: (listener) => closed.signal.addEventListener("abort", listener),
    close: () => socket.terminate(),
  };
}
