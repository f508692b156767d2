import { z } from "zod";
import { sendHttp } from "../../http/post.ts";
import { bearerToken, httpUrl, urlSecrets } from "../../http/settings.ts";
import type { WakeMethod } from "../port.ts";
import { createRunner } from "./run.ts";

const settings = z.strictObject({
  url: httpUrl
    .default("http://127.0.0.1:18789")
    .describe("The gateway, its hooks path, or the whole URL of its wake or agent hook."),
  token: bearerToken.describe("OpenClaw's hooks.token."),
  agentId: z.string().min(1).optional().describe("Which of the gateway's agents to wake."),
  mode: z.enum(["now", "next-heartbeat"]).default("now").describe("When a wake that is not urgent takes effect."),
  waitForRun: z
    .boolean()
    .optional()
    .describe("With the agent hook: a wake lasts until its run ends, and fails if that fails."),
  sessionKey: z
    .string()
    .min(1)
    .optional()
    .describe("With the agent hook: every wake continues this session. By default each starts a new one."),
});

const cures = {
  400: "Check `agentId` against OpenClaw's hooks.allowedAgentIds, and any `sessionKey` against its hooks.allowedSessionKeyPrefixes.",
  401: "Set `token` to OpenClaw's hooks.token.",
  404: "Turn on hooks.enabled in OpenClaw, and check `url` against its hooks.path.",
};

function hookOf(address: string, usual: "wake" | "agent"): URL {
  const url = new URL(address);
  const path = url.pathname.replace(/\/+$/, "") || "/hooks";
  url.pathname = /\/(wake|agent)$/.test(path) ? path : `${path}/${usual}`;
  return url;
}

export const openclaw: WakeMethod<z.infer<typeof settings>> = {
  type: "openclaw",
  settings,
  perHour: { usual: 60 },
  // The wake hook merges a repeat of the pending wake, and the agent hook takes an idempotency key.
  repeatable: true,
  secrets: ({ token, url }) => [token, ...urlSecrets(url)],
  waitsForTurn: ({ waitForRun }) => waitForRun === true,
  async load({ url, token, agentId, mode: usualMode, waitForRun, sessionKey }, _directory, stopSignal) {
    const hook = hookOf(url, waitForRun || sessionKey ? "agent" : "wake");
    const startsRun = hook.pathname.endsWith("/agent");
    const post = startsRun && waitForRun ? createRunner(stopSignal) : sendHttp;
    const session = sessionKey === undefined ? {} : { sessionKey, sessionMode: "persistent" };
    return {
      send({ text, urgent }, { key }) {
        const mode = urgent ? "now" : usualMode;
        // Without `deliver: false`, OpenClaw posts the run's last words into a chat.
        const body = startsRun
          ? {
              message: text,
              name: "Watchbill",
              agentId,
              wakeMode: mode,
              deliver: false,
              waitForCompletion: waitForRun,
              ...session,
            }
          : { text, mode, agentId };
        const headers = { authorization: `Bearer ${token}`, "idempotency-key": key };
        return post({ service: "OpenClaw", url: hook.href, body: JSON.stringify(body), headers, cures });
      },
    };
  },
};
