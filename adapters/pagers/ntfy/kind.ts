import { z } from "zod";
import { sendHttp } from "../../http/post.ts";
import { bearerToken, httpUrl, urlSecrets } from "../../http/settings.ts";
import { clipBytes } from "../clip.ts";
import type { PagerKind } from "../port.ts";

const settings = z.strictObject({
  topic: z
    .string()
    .regex(/^[\w-]{1,64}$/, "must be the topic's name alone: up to 64 letters, digits, dashes and underscores")
    .describe("On a public server, anybody who knows the topic can read it."),
  url: httpUrl.default("https://ntfy.sh").describe("The server, without the topic."),
  token: bearerToken.optional().describe("An access token, tk_…"),
});

/** Past 4,096 bytes ntfy makes a message an attachment, and phones' push services take 4,000 with the title and button. */
const MESSAGE_BYTES = 3000;

/** A shorter topic is likely an ordinary word, which must not be masked wherever it is said. */
const SECRET_TOPIC_LENGTH = 16;

/** The text in messages that each fit. All but the last end in an ellipsis. */
function partsOf(text: string): string[] {
  const part = clipBytes(text, MESSAGE_BYTES);
  return part === text ? [text] : [part, ...partsOf(text.slice(part.length - 1))];
}

export const ntfy: PagerKind<z.infer<typeof settings>> = {
  type: "ntfy",
  settings,
  secrets: ({ topic, token, url }) => [
    ...(token ? [token] : []),
    ...(topic.length >= SECRET_TOPIC_LENGTH ? [topic] : []),
    ...urlSecrets(url),
  ],
  async load({ topic, url, token }) {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    // Posted to the topic's own URL, the JSON would be shown as the message.
    const root = url.replace(new RegExp(`(?<!/)/${topic}/?$`), "/");
    return {
      async alert({ action, team, incidents, urgent, text, acknowledgeUrl }) {
        if (action !== "trigger") return { ok: true };
        const button = { action: "http", label: "Acknowledge", url: acknowledgeUrl, method: "POST", clear: true };
        const title = clipBytes([`Watchbill (${team})`, ...incidents].join(" "), 200);
        const parts = partsOf(text);
        for (const [i, message] of parts.entries()) {
          // Only the first part makes a sound. The button is on the last, since it acknowledges them all.
          const priority = i > 0 ? 2 : urgent ? 5 : 4;
          const actions = acknowledgeUrl && i === parts.length - 1 ? [button] : undefined;
          const body = JSON.stringify({ topic, title, message, priority, actions });
          const result = await sendHttp({ service: "ntfy", url: root, body, headers });
          if (!result.ok) return result;
        }
        return { ok: true };
      },
    };
  },
};
