import type { Config } from "./config.ts";

const HTTPS_OR_LOOPBACK = /^(?:https:\/\/|http:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:[/?]|$))/i;

/** Whether a code or a token may be sent there: by HTTPS, or without leaving the machine. */
export const isHttpsOrLoopback = (url: string): boolean => HTTPS_OR_LOOPBACK.test(url);

/** The authorization server's name and base URL. Without one, sign-in is off. */
export function issuerOf({ publicUrl }: Pick<Config["http"], "publicUrl">): string | undefined {
  return publicUrl !== undefined && isHttpsOrLoopback(publicUrl) ? publicUrl : undefined;
}

/** The one audience that tokens are issued for. */
export const resourceOf = (issuer: string): string => new URL(`${issuer}/mcp`).href;

/** An address as a URL holds it. */
export const bracketIpv6 = (host: string): string =>
  /^[\da-f.]*:[\da-f.]*:[\da-f:.]*$/i.test(host) ? `[${host}]` : host;

/** Where a client on this machine reaches a server that listens there. */
export function localUrlOf({ host, port }: Pick<Config["http"], "host" | "port">): string {
  return `http://${host === "0.0.0.0" || host === "::" ? "127.0.0.1" : bracketIpv6(host)}:${port}`;
}
