import { isIP } from "node:net";
import { type NetworkInterfaceInfo, networkInterfaces } from "node:os";

type Interfaces = NodeJS.Dict<Pick<NetworkInterfaceInfo, "address" | "family" | "internal">[]>;

/** Addresses that mean nothing beyond one link. */
const LINK_LOCAL = /^(?:169\.254\.|fe80:)/i;

export const isWildcard = (host: string): boolean => isIP(host) !== 0 && /^[0:.]+$/.test(host);

/**
 * Where other nodes reach a server that listens on `host`, and that this machine reaches at `url`. For a wildcard that is
 * the machine's first outside address, if it has one.
 */
export function addressForPeers(host: string, url: string, interfaces: Interfaces = networkInterfaces()): string {
  if (!isWildcard(host)) return url;
  const outside = Object.values(interfaces)
    .flatMap((each) => each ?? [])
    .filter(({ internal, address }) => !internal && !LINK_LOCAL.test(address));
  const four = outside.find(({ family }) => family === "IPv4")?.address;
  const six = isIP(host) === 6 && outside[0] ? `[${outside[0].address}]` : undefined;
  const reached = new URL(url);
  reached.hostname = four ?? six ?? reached.hostname;
  return reached.origin;
}
