import type { ChatSetup, Platform } from "../../adapters/chat/port.ts";
import type { PagerKind } from "../../adapters/pagers/port.ts";
import type { WakeMethod } from "../../adapters/wake/port.ts";
import type { Handle, Team } from "../../protocols/core/team.ts";

interface HttpSetup {
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  /** Where people and pagers reach the server. No trailing slash. */
  readonly publicUrl?: string | undefined;
  /** Further names that a request's Host may hold, in lower case. */
  readonly allowedHosts: string[];
  /** Where other nodes reach this one. No trailing slash. */
  readonly advertiseUrl?: string | undefined;
}

/** A checked config, with every default filled in and every handle in lower case. */
export interface Config {
  /** An absolute path. */
  readonly file: string;
  /** Where relative paths start. */
  readonly directory: string;
  readonly team: Team;
  /** An absolute path, or a URL. */
  readonly store: string;
  readonly http: HttpSetup;
  readonly limits: { readonly postsPerMinute: number };
  /** The configured platforms, by name. */
  readonly platforms: ReadonlyMap<string, { readonly platform: Platform; readonly setup: ChatSetup }>;
  /** Who holds each bearer token. */
  readonly tokens: ReadonlyMap<string, Handle>;
  readonly wakes: ReadonlyMap<Handle, { readonly method: WakeMethod; readonly settings: unknown }>;
  readonly pagers: ReadonlyMap<Handle, readonly { readonly kind: PagerKind; readonly settings: unknown }[]>;
  /** A monitor to call every so many milliseconds, which raises the alarm when the calls stop. */
  readonly deadMan?: { readonly url: string; readonly every: number } | undefined;
  /** The team's own instructions, added to each agent's brief. */
  readonly houseRules?: string | undefined;
}
