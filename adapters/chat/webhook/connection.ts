import { once } from "node:events";
import type { Server } from "node:http";
import type { SignedPost } from "../../http/signed.ts";
import { createBackoff, sleep } from "../backoff.ts";
import type { ChatListener, ConnectionState } from "../port.ts";
import { ping } from "./client.ts";
import type { WebhookSetup } from "./platform.ts";
import { serverFor } from "./server.ts";

const HELD_BACK: ConnectionState = {
  up: false,
  reason: "The gateway holds back later events until the first is stored.",
  lasting: true,
};

/** Listens for the gateway, and pings it: without that, a dead gateway would look like a silent team. */
export class GatewayConnection {
  readonly #stopping = new AbortController();
  readonly #done: Promise<void>;
  #pause = new AbortController();

  constructor(setup: WebhookSetup, call: SignedPost, listener: ChatListener) {
    this.#done = this.#run(setup, call, listener);
  }

  /** Pings now rather than later, since a call to the gateway has failed. */
  pingNow(): void {
    this.#pause.abort();
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    this.#pause.abort();
    return this.#done;
  }

  async #run(setup: WebhookSetup, call: SignedPost, listener: ChatListener): Promise<void> {
    const { signal } = this.#stopping;
    const server = serverFor(setup, listener);
    // Failing to accept one connection must not end the process.
    server.on("error", () => {});
    const retry = createBackoff({ maxMs: 5000 });
    let up = false;
    while (!signal.aborted) {
      this.#pause = new AbortController();
      const state: ConnectionState = (await listen(server, setup)) ?? (await checkGateway(call, !up, signal));
      if (signal.aborted) break;
      listener.connection(state.up && setup.discovering ? HELD_BACK : state);
      up = state.up;
      if (up) retry.reset();
      await (up ? sleep(setup.settings.pingSeconds * 1000, this.#pause.signal) : retry.wait(signal));
    }
    // A delivery that is cut off was not confirmed, so the gateway sends it again.
    await new Promise((closed) => server.close(closed).closeAllConnections());
  }
}

/** Undefined once it is listening. */
async function listen(server: Server, { settings }: WebhookSetup): Promise<ConnectionState | undefined> {
  const { host, port } = settings.listen;
  try {
    if (!server.listening) await once(server.listen(port, host), "listening");
    return undefined;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const reason = `Cannot listen for the chat gateway on ${host}:${port} (${code}). Set \`listen\` to a free port.`;
    // A leader that is handing over may still hold the port.
    return { up: false, reason, lasting: code !== "EADDRINUSE" };
  }
}

async function checkGateway(call: SignedPost, catchUp: boolean, signal: AbortSignal): Promise<ConnectionState> {
  const answer = await ping(call, catchUp, signal);
  return answer.ok ? { up: true } : { up: false, reason: answer.reason, lasting: answer.kind === "permanent" };
}
