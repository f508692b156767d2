import type { SessionInfo } from "@discordjs/ws";
import { type APIGatewayBotInfo, Routes } from "discord-api-types/v10";
import { type Failure, isTransient } from "../../results.ts";
import { createBackoff, sleep } from "../backoff.ts";
import type { DiscordApi } from "./client.ts";
import { closeFailure } from "./errors.ts";
import type { EventSequencer } from "./event-sequencer.ts";
import { runGateway } from "./gateway.ts";

const HEALTHY_MS = 60_000;
/** How many of the day's sessions to leave unused: Discord resets the token of a bot that runs out. */
const RESERVE = 5;

/**
 * How long to wait before starting a session. Once most of the day's are spent, the rest are spread over the time
 * left. Discord keeps the count, so this holds across a crash loop too.
 */
function identifyDelay({ session_start_limit: limit }: APIGatewayBotInfo): number {
  if (!limit || !(limit.remaining <= limit.total / 5)) return 0;
  return limit.reset_after / Math.max(limit.remaining - RESERVE + 1, 1);
}

const isSocketUrl = (url: string): boolean => /^wss?:\/\/[^#]+$/.test(url) && URL.canParse(url);

/** Keeps a gateway connection feeding `sequencer` until `signal` aborts. Never rejects. */
export async function stayConnected(api: DiscordApi, sequencer: EventSequencer, signal: AbortSignal): Promise<void> {
  const pause = createBackoff({ maxMs: 60_000 });
  const lastingPause = createBackoff({ firstMs: 10_000, maxMs: 600_000 });
  let resumable: { readonly info: APIGatewayBotInfo; readonly session: SessionInfo } | undefined;

  async function connect(info: APIGatewayBotInfo, from: SessionInfo | null): Promise<Failure> {
    let firstEventAt: number | undefined;
    const { code, session } = await runGateway({
      token: api.token,
      info,
      session: from,
      signal,
      onEvent: (event) => {
        firstEventAt ??= Date.now();
        sequencer.receiveEvent(event);
      },
    });
    // A resume that failed is not tried again: catching up covers what a new session misses.
    resumable = session && firstEventAt && isSocketUrl(session.resumeURL ?? info.url) ? { info, session } : undefined;
    if (firstEventAt) lastingPause.reset();
    if (firstEventAt && Date.now() - firstEventAt > HEALTHY_MS) pause.reset();
    return closeFailure(code);
  }

  async function identify(): Promise<Failure | undefined> {
    const answer = await api.call<APIGatewayBotInfo>("GET", Routes.gatewayBot(), { signal });
    if (!answer.ok) return answer;
    const info = answer.body;
    if (!isSocketUrl(info.url))
      return { ok: false, kind: "retry", reason: "Discord named no gateway: check platforms.discord.apiRoot" };
    const delay = identifyDelay(info);
    if (delay > 0) {
      const reason = `The bot has nearly used up Discord's logins for the day, so the next is in ${Math.ceil(delay / 1000)} s: look for a crash loop`;
      sequencer.reportDown(reason, false);
      await sleep(delay, signal);
      if (info.session_start_limit.remaining <= RESERVE) return undefined;
    }
    return signal.aborted ? undefined : connect(info, null);
  }

  while (!signal.aborted) {
    const failure = await (resumable ? connect(resumable.info, resumable.session) : identify());
    if (!failure) continue;
    const lasting = !isTransient(failure);
    sequencer.reportDown(failure.reason, lasting);
    await (lasting ? lastingPause : pause).wait(signal, failure.retryAfterMs);
  }
}
