/** What the dashboard shows. It is all in the fragment of the page's address, so a reload or a link keeps it. */
export interface DashboardAddress {
  /** Empty for the first screen. */
  readonly screen: string;
  /** The room, thread, note or list that the screen shows, if any. */
  readonly thing: string;
  /** The screen's filters, and `open`, which is the id or name whose drawer is open. */
  readonly params: Readonly<Record<string, string | undefined>>;
}

/** Such as `#/history/tasks?agent=atlas&open=T4`. Empty values are left out. */
export function formatAddress({ screen = "", thing = "", params = {} }: Partial<DashboardAddress>): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) if (value) query.set(name, value);
  return `#/${screen}${thing && `/${encodeURIComponent(thing)}`}${query.size > 0 ? `?${query}` : ""}`;
}

export function parseAddress(fragment: string): DashboardAddress {
  const [, screen = "", thing = "", query = ""] = /^#\/(\w*)\/?([^?]*)\??(.*)$/.exec(fragment) ?? [];
  const params = Object.fromEntries(new URLSearchParams(query));
  try {
    return { screen, thing: decodeURIComponent(thing), params };
  } catch {
    return { screen, thing, params };
  }
}

/** A link for a chat or a page, where `base` is the dashboard's own address. */
export const dashboardLink = (base: string, address: Partial<DashboardAddress>): string =>
  `${base.replace(/\/$/, "")}/${formatAddress(address)}`;

/** The key in a browser's local storage that holds the address to show after a sign-in, as `[time, fragment]`. */
export const RETURN_ADDRESS_KEY = "watchbill-return";
