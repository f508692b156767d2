import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { wakeCodexSession } from "../../../adapters/runtimes/codex/open-session.ts";

const name = "watchbill-acme-scout";
const USED = { method: "item/completed", item: { type: "mcpToolCall", server: name, status: "completed" } };

/** Wakes scout through a stand-in for Codex's server, which has these sessions and answers a new turn with `event`. */
async function wakeWith(sessions: Record<string, object>, { method: eventName, ...event }: Record<string, unknown>) {
  const home = mkdtempSync(join(tmpdir(), "codex-"));
  mkdirSync(join(home, "app-server-control"));
  const server = createServer().listen(join(home, "app-server-control/app-server-control.sock"));
  onTestFinished(() => {
    server.close();
    rmSync(home, { recursive: true });
  });
  const told: Record<string, string> = {};
  new WebSocketServer({ server }).on("connection", (socket) =>
    socket.on("message", (data) => {
      const { id, method, params } = JSON.parse(String(data));
      const { threadId } = params;
      const thread = { id: threadId, cwd: "/scout", updatedAt: 1, status: {}, profile: name, ...sessions[threadId] };
      const results = {
        "thread/loaded/list": { data: Object.keys(sessions) },
        "thread/read": { thread },
        "thread/resume": { sandbox: { type: "readOnly" }, activePermissionProfile: { id: thread.profile } },
      };
      socket.send(JSON.stringify({ id, result: results[method] ?? {} }));
      if (method !== "turn/start") return;
      told[threadId] = params.input[0].text;
      if (eventName) socket.send(JSON.stringify({ method: eventName, params: { threadId, ...event } }));
      else socket.close();
    }),
  );
  await once(server, "listening");
  const request = {
    name,
    folder: "/scout",
    innerFolders: ["/scout/atlas"],
    env: { CODEX_HOME: home },
    prompt: "Mail.",
  };
  return { result: await wakeCodexSession(request as never), told };
}

test("the newest session that is the agent's, is free and cannot read the secrets is woken", async () => {
  const sessions = {
    older: {},
    newer: { updatedAt: 2, cwd: "/scout/src" },
    elsewhere: { updatedAt: 3, cwd: "/scout-2" },
    anotherAgent: { updatedAt: 3, cwd: "/scout/atlas" },
    subagent: { updatedAt: 3, parentThreadId: "newer" },
    waiting: { updatedAt: 3, status: { activeFlags: ["waitingOnApproval"] } },
    readsAll: { updatedAt: 3, profile: ":workspace" },
  };
  expect(await wakeWith(sessions, USED)).toEqual({ result: {}, told: { newer: "Mail." } });
});

test.each([
  [{ method: "turn/completed", turn: { error: { message: "401" } } }, { failure: "failed in its open session: 401" }],
  [{ method: "turn/completed", turn: { error: null } }, undefined],
  [{}, undefined],
])("a session that fails, does not check in, or closes has not taken the messages (%#)", async (event, result) => {
  expect(await wakeWith({ only: {} }, event)).toEqual({ result, told: { only: "Mail." } });
});
