import { auth, type MethodOptions, tasks, type tasks_v1 } from "@googleapis/tasks";
import { z } from "zod";
import { toIso } from "../../../protocols/time/instant.ts";
import type { CallResult } from "../../results.ts";
import { failureOf, GARBLED, SIGN_IN_REFUSED, signInFailureOf, statusOf } from "./errors.ts";
import type { GoogleTasksSettings } from "./platform.ts";
import type { TaskRef } from "./ref.ts";

const TIMEOUT_MS = 20_000;
const PAGE = 100;

const instant = z.string().transform(Date.parse).pipe(z.number());
const taskSchema = z.object({
  id: z.string(),
  title: z.string().default(""),
  notes: z.string().default(""),
  status: z.string().default("needsAction"),
  updated: instant,
  completed: instant.nullish(),
  deleted: z.boolean().optional(),
  webViewLink: z.string().optional(),
});
const listSchema = z.object({ id: z.string(), title: z.string().default("") });

export type GoogleTask = z.output<typeof taskSchema>;
export type TaskList = z.output<typeof listSchema>;

/** `at` is Google's own time for the answer, or for its first page. */
type ApiResult<Value> = CallResult<{ value: Value; at: number }>;
type Response = Promise<{ data: unknown; headers: unknown }>;

/** Google's client, with its retries off. No method throws. */
export class TasksClient {
  readonly #auth: InstanceType<typeof auth.OAuth2>;
  readonly #api: tasks_v1.Tasks;
  readonly #options: MethodOptions;
  #unauthorised = false;

  /** `signal` abandons every call, now and later. */
  constructor(settings: GoogleTasksSettings, signal?: AbortSignal) {
    const { clientId, clientSecret, refreshToken, apiRoot, tokenUrl = apiRoot && `${apiRoot}/token` } = settings;
    this.#auth = new auth.OAuth2({
      clientId,
      clientSecret,
      ...(tokenUrl && { endpoints: { oauth2TokenUrl: tokenUrl } }),
      transporterOptions: { timeout: TIMEOUT_MS, retryConfig: { retry: 0 }, ...(signal && { signal }) },
    });
    this.#auth.setCredentials({ refresh_token: refreshToken });
    this.#api = tasks({ version: "v1", auth: this.#auth });
    // Given to the constructor instead, a root would lose its path.
    this.#options = apiRoot ? { rootUrl: apiRoot } : {};
  }

  lists(): Promise<ApiResult<TaskList[]>> {
    return this.#pages(listSchema, (page) => this.#api.tasklists.list(page, this.#options));
  }

  /** Every task that changed at or after `since`, completed and hidden ones too. */
  listChanged(tasklist: string, since: number | undefined, showDeleted = false): Promise<ApiResult<GoogleTask[]>> {
    const query = { tasklist, showCompleted: true, showHidden: true, showDeleted };
    const bound = since === undefined ? {} : { updatedMin: toIso(since) };
    return this.#pages(taskSchema, (page) => this.#api.tasks.list({ ...query, ...bound, ...page }, this.#options));
  }

  get({ list, id }: TaskRef): Promise<ApiResult<GoogleTask>> {
    return this.#call(taskSchema, () => this.#api.tasks.get({ tasklist: list, task: id }, this.#options));
  }

  insert(tasklist: string, requestBody: tasks_v1.Schema$Task): Promise<ApiResult<GoogleTask>> {
    return this.#call(taskSchema, () => this.#api.tasks.insert({ tasklist, requestBody }, this.#options));
  }

  patch({ list, id }: TaskRef, requestBody: tasks_v1.Schema$Task): Promise<ApiResult<GoogleTask>> {
    return this.#call(taskSchema, () =>
      this.#api.tasks.patch({ tasklist: list, task: id, requestBody }, this.#options),
    );
  }

  /** All pages, or a failure: never some of them. */
  async #pages<Item extends { id: string }>(
    item: z.ZodType<Item>,
    request: (page: { maxResults: number; pageToken?: string }) => Response,
  ): Promise<ApiResult<Item[]>> {
    const schema = z.object({ items: z.array(item).default([]), nextPageToken: z.string().nullish() });
    // An item that changes meanwhile can be on two pages.
    const items = new Map<string, Item>();
    const tokens = new Set<string>();
    let at: number | undefined;
    for (let pageToken = ""; !tokens.has(pageToken); ) {
      tokens.add(pageToken);
      const page = await this.#call(schema, () => request({ maxResults: PAGE, ...(pageToken && { pageToken }) }));
      if (!page.ok) return page;
      at ??= page.at;
      for (const each of page.value.items) items.set(each.id, each);
      if (!page.value.nextPageToken) return { ok: true, value: [...items.values()], at };
      pageToken = page.value.nextPageToken;
    }
    return GARBLED;
  }

  async #call<Value>(schema: z.ZodType<Value>, request: () => Response): Promise<ApiResult<Value>> {
    try {
      await this.#auth.getAccessToken();
    } catch (error) {
      return signInFailureOf(error);
    }
    try {
      const { data, headers } = await request();
      this.#unauthorised = false;
      const answer = schema.safeParse(data);
      const at = Date.parse((headers as Headers).get("date") ?? "") || Date.now();
      return answer.success ? { ok: true, value: answer.data, at } : GARBLED;
    } catch (error) {
      if (statusOf(error) !== 401) return failureOf(error);
      this.#auth.setCredentials({ ...this.#auth.credentials, access_token: null });
      const again = this.#unauthorised;
      this.#unauthorised = true;
      return again ? SIGN_IN_REFUSED : failureOf(error);
    }
  }
}
