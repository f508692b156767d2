import { Readable } from "node:stream";
import type { ChatModule } from "../../adapters/chat/port.ts";

const LOG = "upload 4411 failed: no space left on device\nupload 4412 failed: no space left on device\n";

export const DEMO_FILE = { id: "log", name: "upload-errors.log", type: "text/plain", size: LOG.length };

const succeed = async (): Promise<{ ok: true }> => ({ ok: true });

/** A chat platform that reaches nothing. It holds one file, and refuses posts to its room while `broken` says so. */
export const demoChat = (broken: () => boolean): ChatModule => ({
  connect: () => ({
    mentionsSingly: false,
    start: (listener) => listener.connection({ up: true }),
    stop: async () => {},
    rateLimit: () => ({ key: "demo", budgets: [] }),
    split: (text, lead = []) => [[...lead, ...text]],
    send: async (to, _message, { key }) =>
      to.type === "room" && broken()
        ? { ok: false, kind: "permanent", reason: "The bot may not post in this channel." }
        : { ok: true, ref: key },
    edit: succeed,
    react: succeed,
    pin: succeed,
  }),
  check: async () => [],
  openFile: async () => ({ ok: true, body: Readable.from([Buffer.from(LOG)]), size: LOG.length }),
});
