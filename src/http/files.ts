import type { FastifyRequest } from "fastify";
import { type FileResult, TOO_LARGE } from "../../adapters/chat/port.ts";
import { type FileId, formatFileId, MAX_FILE_BYTES } from "../../protocols/core/files.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { OpenedFile } from "../operations/files.ts";
import type { Entry } from "../operations/message-view.ts";
import type { Perform } from "../operations/perform.ts";
import { type Problem, WatchbillError } from "../operations/problem.ts";
import type { HttpContext } from "./context.ts";

function problemOf({ kind, tooLarge, reason }: FileResult & { ok: false }, secrets: readonly string[]): Problem {
  return { status: tooLarge ? 413 : kind === "gone" ? 410 : 502, detail: maskSecrets(reason, secrets) };
}

/** The leader says whether the caller may have a file. The node that was asked, leader or not, then fetches it. */
export function fileOpenerFor(
  { engine, forwarder }: HttpContext,
  caller: Handle,
): (id: FileId, signal: AbortSignal) => Promise<OpenedFile> {
  return async (id, signal) => {
    const found = await forwarder.callLeader("findFile", { ...id, caller });
    if (!found) {
      const detail = `There is no file ${formatFileId(id)} on a message that you may read. Check the id.`;
      throw new WatchbillError({ status: 404, detail });
    }
    const { file } = found;
    const { platforms, team } = engine.config;
    if ((file.size ?? 0) > MAX_FILE_BYTES) throw new WatchbillError(problemOf(TOO_LARGE, team.secrets));
    const entry = platforms.get(found.platform);
    const result = await (await entry?.platform.load())?.openFile?.(entry?.setup.settings, file, signal);
    if (!result) {
      const detail = `This file is on ${found.platform}, which is no longer in the config.`;
      throw new WatchbillError({ status: 410, detail });
    }
    if (!result.ok) throw new WatchbillError(problemOf(result, team.secrets));
    return { name: file.name, type: file.type, size: result.size, body: result.body };
  };
}

/** Where this caller reaches Watchbill. The request's host has been checked against the config. */
export const baseUrlFor = ({ engine }: HttpContext, { host }: FastifyRequest): string =>
  (engine.config.http.publicUrl ?? `http://${host}`).replace(/\/+$/, "");

type WithFiles = Pick<Entry, "attachments"> & { readonly messages?: unknown };

function completeUrls(output: WithFiles, base: string): WithFiles {
  const { attachments, messages } = output;
  if (attachments) return { ...output, attachments: attachments.map((file) => ({ ...file, url: base + file.url })) };
  return Array.isArray(messages) ? { ...output, messages: messages.map((each) => completeUrls(each, base)) } : output;
}

/** Operations give each file's path, since the leader cannot know which node was asked. This makes it a whole URL. */
export function withFileUrls(perform: Perform, base: string): Perform {
  return async (call, cancelled) => {
    const result = await perform(call, cancelled);
    return "output" in result ? { output: completeUrls(result.output as WithFiles, base) } : result;
  };
}
