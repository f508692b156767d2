import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { joinList } from "../../protocols/context/formatting.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Config } from "../config/config.ts";
import { readConfig } from "../config/load.ts";
import { normalizeName } from "../config/roster.ts";
import { quoteSafely } from "../config/suggestion.ts";
import { substitute, variableLookupFor } from "../config/variables.ts";
import type { ConfigEdit } from "../connections/connection-file.ts";
import { configErrorIn } from "../setup/init-plan.ts";
import { ConfigText } from "./edit-config.ts";

/** Whether `whole` is a section that holds all of the section `part`. */
const includes = (whole: unknown, part: unknown): boolean =>
  typeof whole === "object" && typeof part === "object" && isDeepStrictEqual(whole, { ...whole, ...part });

/** One agent's entry in a config, with changes that are not yet saved. */
export class AgentEntry {
  readonly handle: Handle;
  readonly edits: ConfigEdit[];
  /** New values for the `.env`. */
  readonly variables: Record<string, string> = {};
  /** A line for each change. */
  readonly changes: string[] = [];
  /** The text before any change. */
  readonly source: string;
  readonly #config: Config;
  readonly #text: ConfigText;
  readonly #path: readonly string[];

  /** `edits` are those of an earlier run. */
  constructor(config: Config, source: string, handle: Handle, edits: readonly ConfigEdit[] = []) {
    this.source = source;
    this.#config = config;
    this.#text = new ConfigText(source);
    this.handle = handle;
    this.edits = [...edits];
    const typed = Object.keys(this.#text.get(["agents"]) ?? {}).find((key) => normalizeName(key) === handle);
    this.#path = ["agents", typed ?? handle];
  }

  get text(): string {
    return this.#text.text;
  }

  has(key: string): boolean {
    return (this.#text.get([...this.#path, key]) ?? undefined) !== undefined;
  }

  /** Adds the agent if it is new. With one owner in the team, `owner` can be left out. */
  add(typedOwner: string | undefined): void {
    const { agents, owners } = this.#config.team;
    const owner = typedOwner === undefined ? undefined : normalizeName(typedOwner);
    const known = agents.get(this.handle);
    if (known && owner !== undefined && owner !== known.owner)
      throw new Error(`${this.handle} belongs to ${known.owner}. Leave out --owner, or change it in the config.`);
    if (known) return;
    const all = [...owners.keys()];
    const chosen = owner ?? (all.length === 1 ? all[0] : undefined);
    if (all.length === 0) throw new Error("The config has no owner to answer for the agent. Add one under `owners`.");
    if (chosen === undefined || !owners.has(chosen)) {
      const cause = chosen ? `There is no owner ${quoteSafely(chosen)}` : `${this.handle} is new, and needs an owner`;
      throw new Error(`${cause}. Give --owner with ${joinList(all, "or")}.`);
    }
    // An empty `agents:` gets its own text back.
    if (!this.#text.get(["agents"]))
      this.edits.push({ path: ["agents"], value: null, source: this.#text.source(["agents"]) });
    this.#write(this.#path, { owner: chosen });
    this.changes.push(`add the agent ${this.handle}, owned by ${chosen}`);
  }

  /** Gives the agent a token in the `.env`, unless it has one. */
  provideToken(): void {
    const lookUp = variableLookupFor(this.#config.file, process.env);
    if (!this.has("token")) {
      let stem = `WATCHBILL_${this.handle.toUpperCase().replace(/\W/g, "_")}`;
      while (lookUp(`${stem}_TOKEN`) || this.text.includes(`{${stem}_TOKEN`)) stem += "_2";
      this.set("token", `\${${stem}_TOKEN}`);
    }
    for (const name of substitute(String(this.#text.get([...this.#path, "token"])), lookUp).unset)
      this.variables[name] = randomBytes(24).toString("hex");
  }

  /** Sets one key of the entry. Of a section, the keys in `kept` stay, and so do those that the user added to ours. */
  set(key: string, wanted: unknown, kept: readonly string[] = []): void {
    const path = [...this.#path, key];
    const now = this.#text.get(path);
    const earlier = this.edits.find((edit) => isDeepStrictEqual(edit.path, path))?.value;
    const isUsers = ([each]: [string, unknown]): boolean =>
      kept.includes(each) || (includes(now, earlier) && !Object.hasOwn(earlier as object, each));
    const own = typeof now === "object" ? Object.entries(now ?? {}).filter(isUsers) : [];
    const value = own.length > 0 ? { ...(wanted as object), ...Object.fromEntries(own) } : wanted;
    if (isDeepStrictEqual(this.#text.get(path), value)) return;
    const shown = typeof value === "object" ? "" : ` to ${value}`;
    this.changes.push(`${this.has(key) ? "replace" : "set"} ${path.join(".")}${shown}`);
    this.#write(path, value, wanted);
  }

  /** Takes back the edits of `connect`. What the user has since changed stays, and so does an agent with more keys. */
  undo(): void {
    for (const { path, value, source } of this.edits.toReversed()) {
      const found = this.#text.get(path);
      const now = isDeepStrictEqual(found, {}) ? null : found;
      // A section such as a wake is still ours if the user has only added to it.
      if (!isDeepStrictEqual(now, value) && !(path.length === 3 && includes(now, value))) continue;
      const attempt = new ConfigText(this.text);
      attempt.restore(path, source);
      // A routine may name the agent.
      if (path.length < 3 && configErrorIn(() => this.#read(attempt.text))) continue;
      this.#text.restore(path, source);
      if (path.length > 1) this.changes.push(`${source === undefined ? "remove" : "put back"} ${path.join(".")}`);
    }
  }

  /** The config as it will be. It throws where that would not load. */
  load(): Config {
    return this.#read(this.text);
  }

  #read(text: string): Config {
    const env = { ...process.env, ...this.variables };
    return readConfig(text.replace(/^\ufeff/, ""), this.#config.file, { secrets: "optional", env });
  }

  #write(path: readonly string[], value: unknown, ours = value): void {
    const index = this.edits.findIndex((edit) => isDeepStrictEqual(edit.path, path));
    // What the user had before the first run is what `undo` must put back.
    if (index < 0) this.edits.push({ path, value: ours, source: this.#text.source(path) });
    else this.edits[index] = { ...this.edits[index], path, value: ours };
    this.#text.set(path, value);
  }
}
