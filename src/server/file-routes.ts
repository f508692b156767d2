import { pipeline } from "node:stream/promises";
import { parseFileId, UNKNOWN_TYPE } from "../../protocols/core/files.ts";
import type { RouteGroup } from "../http/context.ts";
import { fileOpenerFor } from "../http/files.ts";
import { sendProblem } from "../http/problems.ts";
import type { OpenedFile } from "../operations/files.ts";
import { WatchbillError } from "../operations/problem.ts";

const FINISH_WITHIN_MS = 5 * 60_000;

/** The types in which a browser runs no script. Any other file, such as HTML or SVG, is served as plain bytes. */
const SAFE_TYPE =
  /^(?:image\/(?:png|jpeg|gif|webp|avif|heic)|(?:audio|video)\/[\w.-]+|text\/(?:plain|csv|markdown)|application\/(?:pdf|json|zip))$/;

function headersFor({ name, type, size }: OpenedFile): Record<string, string | number> {
  // A name must not choose the folder that the file is saved in.
  const saved = name.replace(/[/\\]|^\./g, "_");
  const encoded = encodeURIComponent(saved).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return {
    "content-type": SAFE_TYPE.test(type) ? type : UNKNOWN_TYPE,
    "content-disposition": `attachment; filename="${saved.replace(/[^\w .()-]/g, "_")}"; filename*=UTF-8''${encoded}`,
    "content-security-policy": "default-src 'none'; sandbox",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
    ...(size !== undefined && { "content-length": size }),
  };
}

/** Streams a file of a chat message from its platform to a caller who may read the message. */
export const fileRoutes: RouteGroup = (app, context) => {
  type Route = { Params: { id: string; number: string } };
  app.get<Route>("/v1/messages/:id/files/:number", { onRequest: context.authenticate }, async (request, reply) => {
    const id = parseFileId(`${request.params.id}/${request.params.number}`);
    if (!id) return sendProblem(reply, { status: 400, detail: "Give a path such as /v1/messages/M1/files/1." });
    const ended = new AbortController();
    const timer = setTimeout(() => ended.abort(), FINISH_WITHIN_MS);
    reply.raw.once("close", () => ended.abort());
    try {
      const file = await fileOpenerFor(context, request.caller)(id, ended.signal);
      const response = reply.hijack().raw.writeHead(200, headersFor(file));
      // A download that breaks off cuts the connection, so that the caller cannot take a part for the whole.
      await pipeline(file.body, response, { signal: ended.signal }).catch(() => response.destroy());
      return reply;
    } catch (error) {
      if (!(error instanceof WatchbillError)) throw error;
      return sendProblem(reply, { status: error.status, detail: error.message });
    } finally {
      clearTimeout(timer);
    }
  });
};
