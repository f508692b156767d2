import { type Agent, type Handle, type Owner, REFEREE, type StandupPolicy } from "../../protocols/core/team.ts";
import { MINUTE } from "../../protocols/time/duration.ts";
import { PLATFORMS } from "../adapters.ts";
import type { AdapterSettings } from "./adapter-settings.ts";
import type { Checker } from "./checker.ts";
import type { ConfigPath } from "./document.ts";
import { type AgentEntry, type ConfigOutline, type OwnerEntry, platformEntry } from "./schema.ts";
import { quoteSafely, suggestFix } from "./suggestion.ts";
import { issuerOf } from "./urls.ts";
import { formatPath } from "./zod-issues.ts";

const RESERVED = new Set([REFEREE, "all", "everyone", "here", "owner"]);
const HANDLE = /^[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}_.-]{0,62}[\p{L}\p{N}\p{M}_])?$/u;
const SHORTEST_TOKEN = 24;
const STANDUP_EVERY = 30 * MINUTE;

type Identity = Pick<Owner, "handle" | "accounts" | "hasToken">;

export function normalizeName(typed: string): string {
  return typed.trim().replace(/^@/, "").normalize("NFC").toLowerCase();
}

function standupScheduleOf(agent: AgentEntry, team: ConfigOutline["standups"]): StandupPolicy | undefined {
  const own = agent.standups ?? (agent.wake?.checksInEvery === undefined && team !== false);
  if (own === false) return undefined;
  const [mine, usual] = [own, team].map((section) => (typeof section === "object" ? section : undefined));
  return {
    every: mine?.every ?? usual?.every ?? STANDUP_EVERY,
    activeHours: mine?.activeHours ?? usual?.activeHours,
    onlyWithTask: mine?.onlyWithTask ?? usual?.onlyWithTask ?? false,
  };
}

function hearingOf(agent: AgentEntry): Pick<Agent, "ignoresMentionsOn" | "hearsHandle"> {
  const hears = agent.wake?.hearsChat;
  const ignored = PLATFORMS.filter((each) => platformEntry(agent, each) && (hears === "never" || each.isPolled));
  return {
    ...(ignored.length > 0 && { ignoresMentionsOn: ignored.map(({ name }) => name) }),
    ...(hears === "handle" && { hearsHandle: true }),
  };
}

/** The owners and agents of a config, checked so that each name, token and account means one thing. */
export class RosterReader {
  readonly owners = new Map<Handle, Owner>();
  readonly agents = new Map<Handle, Agent>();
  readonly tokens = new Map<string, Handle>();
  private readonly names = new Map<string, ConfigPath>();
  private readonly checker: Checker;

  constructor(outline: ConfigOutline, checker: Checker, adapters: AdapterSettings) {
    this.checker = checker;
    for (const [key, entry] of Object.entries(outline.owners)) {
      const path = ["owners", key];
      const identity = this.identity(key, entry, path);
      adapters.addPagers(identity.handle, entry.pagers, [...path, "pagers"]);
      const hasPager = entry.pagers.length > 0;
      this.owners.set(identity.handle, { ...identity, role: "owner", quietHours: entry.quietHours, hasPager });
    }
    if (this.owners.size === 0) {
      checker.report(["owners"], "there is no owner, so nobody could be paged", "Add one, as in owners: { lead: }");
    }
    for (const [key, entry] of Object.entries(outline.agents)) {
      const path = ["agents", key];
      const identity = this.identity(key, entry, path);
      this.agents.set(identity.handle, {
        ...identity,
        ...(entry.hosted && this.hosted(outline.http, [...path, "hosted"])),
        role: "agent",
        owner: this.ownerOf(entry, [...path, "owner"]),
        aliases: this.aliases(identity.handle, entry.aliases, [...path, "aliases"]),
        domains: entry.domains,
        standups: standupScheduleOf(entry, outline.standups),
        wakesPerHour: entry.wake && adapters.addWake(identity.handle, entry.wake, [...path, "wake"]),
        checksInEvery: entry.wake?.checksInEvery,
        ...hearingOf(entry),
        reportOnly: entry.reportOnly,
        maxReplies: entry.maxReplies,
      });
    }
  }

  private identity(key: string, entry: AgentEntry | OwnerEntry, path: ConfigPath): Identity {
    const handle = normalizeName(key);
    if (HANDLE.test(handle)) this.reserveName(handle, path);
    else
      this.checker.report(path, `${quoteSafely(key)} cannot be a handle`, "Use one word of letters, digits, - and _");
    if (entry.token !== undefined) this.addToken(handle, entry.token, [...path, "token"]);
    return { handle, accounts: this.accounts(entry, path), hasToken: entry.token !== undefined };
  }

  private hosted(http: ConfigOutline["http"], path: ConfigPath): Pick<Agent, "hosted" | "hasToken"> {
    // The URL may be waiting on a variable that is not set.
    if (!issuerOf(http) && this.checker.document.unset.length === 0) {
      const cure = "Set http.publicUrl to the https address at which the assistant reaches Watchbill";
      this.checker.report(path, `${formatPath(path)} is set, but there is no public https address to sign in at`, cure);
    }
    return { hosted: true, hasToken: true };
  }

  private reserveName(name: string, path: ConfigPath): void {
    const holder = this.names.get(name);
    if (RESERVED.has(name)) this.checker.report(path, `the name "${name}" is reserved`, "Choose another");
    else if (!holder) this.names.set(name, path);
    else {
      const cause = `the name ${quoteSafely(name)} is already taken by ${formatPath(holder)}`;
      this.checker.report(path, cause, "Make every handle and alias differ, in more than letter case");
    }
  }

  private aliases(handle: Handle, typed: readonly string[], path: ConfigPath): string[] {
    const aliases = [...new Set(typed.map(normalizeName))].filter((alias) => alias !== handle && alias !== "");
    for (const alias of aliases) this.reserveName(alias, path);
    return aliases;
  }

  private addToken(handle: Handle, token: string, path: ConfigPath): void {
    // An unset variable's name is no secret, so it must never sign anybody in.
    if (this.checker.document.isUnset(token)) return;
    const holder = this.tokens.get(token);
    const refuse = (fault: string): void =>
      this.checker.report(path, `${formatPath(path)} ${fault}`, "Make a new one, as with: openssl rand -hex 24");
    if (token.length < SHORTEST_TOKEN) refuse(`must be at least ${SHORTEST_TOKEN} characters long`);
    else if (/[^!-~]/.test(token)) refuse("holds a space or a character that an HTTP header cannot carry");
    else if (holder !== undefined) refuse(`is also ${holder}'s token`);
    else this.tokens.set(token, handle);
  }

  /** Owners are read first, so checking against them finds every account that is shared with one. */
  private accounts(entry: object, path: ConfigPath): Record<string, string> {
    const accounts: Record<string, string> = {};
    for (const platform of PLATFORMS) {
      const typed = platformEntry(entry, platform) ?? undefined;
      const at = [...path, platform.name];
      const account = typed === undefined ? undefined : this.checker.parse(platform.account, typed, at);
      if (account === undefined) continue;
      if (platform.accountsAreLabels && path[0] === "owners") {
        const cause = `an owner cannot be on ${platform.title}, where anybody can write under any name`;
        this.checker.report(at, cause, `Remove ${formatPath(at)}, and give the owner a token or another platform`);
      }
      accounts[platform.name] = account;
      const owner = [...this.owners.values()].find((each) => each.accounts[platform.name] === account);
      if (!owner) continue;
      const cause = `${formatPath(at)} is also the account of the owner ${owner.handle}`;
      this.checker.report(at, cause, "Give each owner an account that no agent or other owner uses");
    }
    return accounts;
  }

  private ownerOf(entry: AgentEntry, path: ConfigPath): Handle {
    const owner = normalizeName(entry.owner);
    if (this.owners.size > 0 && !this.owners.has(owner) && !this.checker.document.isUnset(entry.owner)) {
      const cause = `${formatPath(path)} is ${quoteSafely(entry.owner)}, who is not among the owners`;
      this.checker.report(path, cause, suggestFix(owner, [...this.owners.keys()]));
    }
    return owner;
  }
}
