import { isHttpsOrLoopback } from "../config/urls.ts";

/** Schemes that a browser handles itself, or that reach the network unencrypted. No app on the device gets the code. */
const NOT_AN_APP = /^(?:https?|wss?|ftps?|javascript|vbscript|data|blob|file|filesystem|about|view-source|intent):/i;
const LOOPBACK = /^(http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d{1,5})?(?=[/?]|$)/i;

/** Whether the address opens an app on the owner's device by a scheme of its own, as in RFC 8252 section 7.1. */
export const hasAppScheme = (uri: string): boolean => /^[a-z][a-z\d+.-]*:\//i.test(uri) && !NOT_AN_APP.test(uri);

export const isSafeRedirect = (uri: string): boolean => isHttpsOrLoopback(uri) || hasAppScheme(uri);

/** They must be the same, except that a program on loopback takes whichever port is free (RFC 8252 section 7.3). */
export function matchesRedirect(registered: string, asked: string): boolean {
  return URL.canParse(asked) && registered.replace(LOOPBACK, "$1") === asked.replace(LOOPBACK, "$1");
}
