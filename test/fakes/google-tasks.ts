import { listen, sendJson } from "./loopback.ts";

export const LIST = "bWFpbGJveA";
const CREDENTIALS = {
  clientId: "client.apps.example",
  clientSecret: "loopback-client-secret",
  refreshToken: "loopback-refresh-token",
};

/** `drop` and `after` let the call take effect, then cut the connection or answer 503. A number is a refusal. */
type Fault = "drop" | "after" | "html" | "quota" | number;
type Call = "token" | "lists" | "list" | "get" | "insert" | "patch";

export interface FakeTask {
  id: string;
  title: string;
  notes?: string;
  status: string;
  updated: string;
  completed?: string | undefined;
  hidden?: boolean;
  deleted?: boolean;
}

/** The notes of a task, as an assistant writes them. */
export const notes = (headers: Record<string, string>, body: string) =>
  `${Object.entries(headers)
    .map(([name, value]) => `${name}: ${value}`)
    .join("\n")}\n\n${body}`;

const refusal = (code: number, reason: string) => ({ error: { code, message: reason, errors: [{ reason }] } });

/** The Tasks API with one list, and Google's token endpoint. Pages hold the newest task first, as Google's do. */
export async function startGoogleTasks() {
  const tasks: FakeTask[] = [];
  /** The tasks that came through the API. */
  const written: FakeTask[] = [];
  const calls: Call[] = [];
  const faults: { call: Call; fault: Fault; times: number }[] = [];
  const state = {
    revoked: false,
    accessToken: "access-0",
    /** How far Google's clock is ahead. */
    skew: 0,
    /** Changes the notes of a task as it is stored. */
    mangle: (text: string) => text,
  };
  const now = () => new Date(Date.now() + state.skew);
  const change = (task: FakeTask, fields: Partial<FakeTask>) =>
    Object.assign(task, { updated: now().toISOString() }, fields);
  const add = (fields: Partial<FakeTask>) => {
    const task = change({ id: `dGFzaw${tasks.length}`, title: "", status: "needsAction", updated: "" }, fields);
    tasks.push(task);
    return task;
  };

  function page(query: URLSearchParams) {
    const shown = tasks
      .filter((task) => query.get("showCompleted") !== "false" || task.status !== "completed")
      .filter((task) => query.get("showHidden") === "true" || !task.hidden)
      .filter((task) => query.get("showDeleted") === "true" || !task.deleted)
      .filter((task) => task.updated >= (query.get("updatedMin") ?? ""))
      .reverse();
    const start = Number(query.get("pageToken") ?? 0);
    const end = start + Math.min(Number(query.get("maxResults") ?? 20), 100);
    return {
      kind: "tasks#tasks",
      ...(shown.length > 0 && { items: shown.slice(start, end) }),
      ...(end < shown.length && { nextPageToken: String(end) }),
    };
  }

  function answer(call: Call, url: URL, bearer: string | undefined, body: string): [number, unknown] {
    if (call === "token") {
      const form = new URLSearchParams(body);
      if (form.get("client_secret") !== CREDENTIALS.clientSecret) return [401, { error: "invalid_client" }];
      if (state.revoked || form.get("refresh_token") !== CREDENTIALS.refreshToken)
        return [400, { error: "invalid_grant" }];
      return [200, { access_token: state.accessToken, expires_in: 3599, token_type: "Bearer" }];
    }
    if (state.revoked || bearer !== `Bearer ${state.accessToken}`) return [401, refusal(401, "authError")];
    if (call === "lists") return [200, { items: [{ id: LIST, title: "Mailbox" }] }];
    const [, , , , list, , id] = url.pathname.split("/");
    const task = tasks.find((each) => each.id === id);
    if (list !== LIST || (id && !task)) return [404, refusal(404, "notFound")];
    if (call === "list") return [200, page(url.searchParams)];
    if (call === "get") return [200, task];
    const fields = JSON.parse(body);
    if (fields.title.length > 1024 || fields.notes.length > 8192) return [400, refusal(400, "invalid")];
    const stored = { ...fields, notes: state.mangle(fields.notes), completed: undefined };
    if (task) change(task, { ...stored, hidden: false });
    else written.push(add(stored));
    return [200, { ...(task ?? written.at(-1)), notes: fields.notes }];
  }

  function callOf(method: string | undefined, path: string): Call {
    if (path === "/token") return "token";
    if (path.endsWith("/lists")) return "lists";
    if (path.endsWith("/tasks")) return method === "POST" ? "insert" : "list";
    return method === "PATCH" ? "patch" : "get";
  }

  const server = await listen((request, response, body) => {
    const url = new URL(request.url ?? "", "http://127.0.0.1");
    const call = callOf(request.method, url.pathname);
    calls.push(call);
    const { fault } = faults.find((each) => each.call === call && each.times-- > 0) ?? {};
    if (fault === "html")
      return response.writeHead(200, { "content-type": "text/html" }).end("<p>Sign in to the network");
    if (fault === "quota") return sendJson(response, 403, refusal(403, "dailyLimitExceeded"));
    if (typeof fault === "number") return sendJson(response, fault, refusal(fault, "refused"), { "retry-after": "1" });
    const [status, data] = answer(call, url, request.headers.authorization, body);
    if (fault === "drop") return request.socket.destroy();
    if (fault === "after") return sendJson(response, 503, refusal(503, "backendError"));
    return sendJson(response, status, data, { date: now().toUTCString() });
  });

  return {
    settings: { ...CREDENTIALS, apiRoot: server.url, tokenUrl: `${server.url}/token`, pollSeconds: 0.05 },
    tasks,
    written,
    calls,
    state,
    add,
    change,
    /** As in Google's own apps, this hides the task too. */
    complete: (task: FakeTask) => change(task, { status: "completed", completed: now().toISOString(), hidden: true }),
    /** "Delete all completed tasks", in Google's own apps. */
    deleteCompleted() {
      for (const task of tasks) if (task.completed) change(task, { deleted: true });
    },
    /** Spoils the next `times` calls of one kind. Set the result's `times` to 0 to end it early. */
    fail(call: Call, fault: Fault, times = 1) {
      const entry = { call, fault, times };
      faults.push(entry);
      return entry;
    },
    close: server.close,
  };
}
