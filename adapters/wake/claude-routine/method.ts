import { z } from "zod";
import { sendHttp } from "../../http/post.ts";
import { bearerToken, httpUrl, urlSecrets } from "../../http/settings.ts";
import type { WakeMethod } from "../port.ts";

const settings = z.strictObject({
  url: httpUrl.describe("The routine's API trigger: https://api.anthropic.com/v1/claude_code/routines/trig_…/fire"),
  token: bearerToken.describe("The routine's own token, sk-ant-oat01-…"),
});

const cures = {
  400: "Resume the routine if it is paused.",
  401: "Set `token` to this routine's own token.",
  403: "Check that the account can use Claude Code routines.",
  404: "Copy `url` again from the routine's API trigger.",
  429: "The routine or the account has spent its allowance.",
};

export const claudeRoutine: WakeMethod<z.infer<typeof settings>> = {
  type: "claude-routine",
  settings,
  perHour: { usual: 30, most: 30 },
  // Each call that gets through starts a new session, on the owner's subscription.
  repeatable: false,
  secrets: ({ token, url }) => [token, ...urlSecrets(url)],
  async load({ url, token }) {
    const headers = {
      authorization: `Bearer ${token}`,
      "anthropic-version": "2023-06-01",
      "anthropic-beta": "experimental-cc-routine-2026-04-01",
    };
    return {
      send: ({ text }) =>
        sendHttp({ service: "The Claude routine", url, body: JSON.stringify({ text }), headers, cures }),
    };
  },
};
