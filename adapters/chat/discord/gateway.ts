import {
  DefaultWebSocketManagerOptions,
  type SessionInfo,
  WebSocketShard,
  type WebSocketShardDestroyOptions,
  WebSocketShardDestroyRecovery,
  WebSocketShardEvents,
} from "@discordjs/ws";
import { type APIGatewayBotInfo, type GatewayDispatchPayload, GatewayIntentBits } from "discord-api-types/v10";

const INTENTS =
  GatewayIntentBits.Guilds |
  GatewayIntentBits.GuildMessages |
  GatewayIntentBits.DirectMessages |
  GatewayIntentBits.MessageContent;
const HANDSHAKE_MS = 15_000;
/** The library would wait for ever on a resume that gets no answer. */
const RESUME_MS = 5_000;

export interface GatewayOptions {
  readonly token: string;
  readonly info: APIGatewayBotInfo;
  /** The session to resume, or null to start one. */
  readonly session: SessionInfo | null;
  readonly signal: AbortSignal;
  /** Gets each raw event, in order. */
  onEvent(event: GatewayDispatchPayload): void;
}

export interface GatewayClose {
  readonly code: number | undefined;
  /** Null if it cannot be resumed. */
  readonly session: SessionInfo | null;
}

/**
 * The `ws` socket that the library keeps private. Nothing public can end one that is still opening, or tell that it has
 * opened. So package.json pins `@discordjs/ws` exactly, and the tests fail if a new release moves the field.
 */
interface Socket {
  on(event: "error", listener: () => void): void;
  close(code: number): void;
  terminate(): void;
}

/**
 * Runs one gateway socket until it ends, and never rejects. This is the shard inside discord.js, without the `Client`
 * around it, which caches what it sees, drops events about what it has not, and reconnects twice a second for ever.
 */
export function runGateway({ token, info, session: resumed, signal, onEvent }: GatewayOptions): Promise<GatewayClose> {
  return new Promise((resolve) => {
    let session = resumed;
    let ended = false;
    let unanswered: NodeJS.Timeout | undefined;

    class SingleUseShard extends WebSocketShard {
      override async destroy({ code, recover }: WebSocketShardDestroyOptions = {}): Promise<void> {
        if (ended) return;
        ended = true;
        clearTimeout(unanswered);
        signal.removeEventListener("abort", stop);
        resolve({ code, session: recover === WebSocketShardDestroyRecovery.Resume ? session : null });
        // Left to the library, a socket that is still opening leaks, and its next error takes the process down.
        const socket = (this as unknown as { connection: Socket | null }).connection;
        socket?.on("error", () => {});
        if (signal.aborted) socket?.close(1000);
        socket?.terminate();
        await super.destroy();
      }
    }

    const shard = new SingleUseShard(
      {
        options: {
          ...DefaultWebSocketManagerOptions,
          token,
          intents: INTENTS as GatewayIntentBits,
          shardCount: 1,
          gatewayInformation: info,
          handshakeTimeout: HANDSHAKE_MS,
          helloTimeout: HANDSHAKE_MS,
        },
        retrieveSessionInfo: () => session,
        updateSessionInfo: (_shard, next) => {
          session = next;
        },
        waitForIdentify: () => Promise.resolve(),
      },
      0,
    );
    const stop = (): void => void shard.destroy();

    shard.on(WebSocketShardEvents.Hello, () => {
      if (resumed) unanswered ??= setTimeout(stop, RESUME_MS);
    });
    shard.on(WebSocketShardEvents.Dispatch, ({ data }) => {
      clearTimeout(unanswered);
      if (!ended) onEvent(data as GatewayDispatchPayload);
    });
    // An error that matters closes the socket too, and the close says more.
    shard.on(WebSocketShardEvents.Error, () => {});
    shard.connect().catch(() => {});
    signal.addEventListener("abort", stop);
  });
}
