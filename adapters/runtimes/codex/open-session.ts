import { isInside, SESSION_ANSWERS_WITHIN_MS, type TurnRequest, type TurnResult } from "../port.ts";
import { type AppServer, connectToAppServer } from "./app-server.ts";

/** Codex calls a session a thread. */
interface Thread {
  readonly id: string;
  readonly cwd: string;
  readonly updatedAt: number;
  readonly ephemeral: boolean;
  readonly parentThreadId: string | null;
  /** A flag means that it waits for its user. */
  readonly status: { readonly activeFlags?: readonly string[] };
}

interface ThreadSettings {
  readonly sandbox: { readonly type: string };
  readonly activePermissionProfile: { readonly id: string } | null;
}

interface ThreadEvent {
  readonly threadId?: string;
  readonly item?: { readonly type: string; readonly server?: string; readonly status?: string };
  readonly turn?: { readonly error: { readonly message: string } | null };
}

/** The agent's sessions that can take a message now, newest first. */
async function openThreads(server: AppServer, { folder, innerFolders }: TurnRequest): Promise<Thread[]> {
  const { data } = await server.request<{ data: string[] }>("thread/loaded/list", {});
  const read = await Promise.allSettled(
    data.map((threadId) => server.request<{ thread: Thread }>("thread/read", { threadId })),
  );
  return read
    .flatMap((each) => (each.status === "fulfilled" ? [each.value.thread] : []))
    .filter(({ cwd }) => isInside(cwd, folder) && !innerFolders.some((inner) => isInside(cwd, inner)))
    .filter(({ ephemeral, parentThreadId, status }) => !ephemeral && !parentThreadId && !status.activeFlags?.length)
    .sort((a, b) => b.updatedAt - a.updatedAt);
}

/**
 * Subscribes to the session's events. Says whether a peer's words may reach it: only if it cannot read the team's
 * secrets, or its user has turned the sandbox off.
 */
async function subscribe(server: AppServer, threadId: string, name: string): Promise<boolean> {
  const resume = (): Promise<ThreadSettings> => server.request("thread/resume", { threadId, excludeTurns: true });
  // That is refused until the session is saved, which its first turn or a name does.
  const settings = await resume().catch(() =>
    server.request("thread/name/set", { threadId, name: "Watchbill" }).then(resume),
  );
  return settings.activePermissionProfile?.id === name || settings.sandbox.type === "dangerFullAccess";
}

function deliver(server: AppServer, threadId: string, { name, prompt }: TurnRequest): Promise<TurnResult | undefined> {
  return new Promise((resolve, reject) => {
    setTimeout(() => resolve(undefined), SESSION_ANSWERS_WITHIN_MS).unref();
    server.onClose(() => resolve(undefined));
    server.onNotification<ThreadEvent | undefined>((method, { threadId: from, item, turn } = {}) => {
      if (from !== threadId) return;
      if (item?.type === "mcpToolCall" && item.server === name && item.status === "completed") resolve({});
      if (method === "turn/completed")
        resolve(turn?.error ? { failure: `failed in its open session: ${turn.error.message}` } : undefined);
    });
    // In a busy session, this adds the text to the turn that is running.
    server.request("turn/start", { threadId, input: [{ type: "text", text: prompt }] }).catch(reject);
  });
}

/** Codex's server may not be running, or may be of a version that refuses a call. An unattended run then follows. */
export async function wakeCodexSession(request: TurnRequest): Promise<TurnResult | undefined> {
  let server: AppServer | undefined;
  try {
    server = await connectToAppServer(request.env);
    await server.request("initialize", { clientInfo: { name: "watchbill", version: "1" } });
    for (const thread of await openThreads(server, request))
      if (await subscribe(server, thread.id, request.name)) return await deliver(server, thread.id, request);
    return undefined;
  } catch {
    return undefined;
  } finally {
    server?.close();
  }
}
