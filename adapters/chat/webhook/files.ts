import { randomUUID } from "node:crypto";
import type { ChatFile } from "../../../protocols/core/chat-event.ts";
import { signEvent, signerOf } from "../../http/signed.ts";
import { download } from "../download.ts";
import type { FileResult } from "../port.ts";
import type { WebhookSettings } from "./platform.ts";

/** Asks the gateway itself for the content, so that no message can name an address for Watchbill to call. */
export function openFile(settings: WebhookSettings, { id }: ChatFile, signal: AbortSignal): Promise<FileResult> {
  const { body, headers } = signEvent(signerOf(settings.secret), randomUUID(), "file.get", { id });
  const url = new URL(settings.url);
  // `fetch` takes no address with a user name in it.
  const login = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  const allHeaders = {
    ...headers,
    "content-type": "application/json",
    ...(login && { authorization: `Basic ${login}` }),
  };
  return download(
    {
      service: "The chat gateway",
      url: url.origin + url.pathname + url.search,
      origins: [url.origin],
      request: { method: "POST", body, headers: allHeaders },
      cure: "It must answer `file.get` with 200 and the file's content.",
    },
    signal,
  );
}
