import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { RETURN_ADDRESS_KEY } from "../../protocols/core/dashboard-address.ts";
import type { RouteGroup } from "../http/context.ts";
import { setSecurityHeaders } from "../http/html-page.ts";
import { sendProblem } from "../http/problems.ts";
import { sendSignInPage, sessionOwner } from "../http/session.ts";

const ALLOWED = "script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; form-action 'self'";
const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

/** A browser sends no server the fragment of an address, so the sign-in page itself keeps it for the dashboard. */
const KEEP_ADDRESS = `if (location.hash) localStorage.setItem("${RETURN_ADDRESS_KEY}", JSON.stringify([Date.now(), location.hash]));`;

async function readBuilt(): Promise<ReadonlyMap<string, Buffer>> {
  const folder = join(dirname(createRequire(import.meta.url).resolve("watchbill/package.json")), "dist/dashboard");
  const names = ["index.html", ...(await readdir(join(folder, "assets"))).map((name) => `assets/${name}`)];
  return new Map(await Promise.all(names.map(async (name) => [name, await readFile(join(folder, name))] as const)));
}

/** The dashboard's page and files, which hold no data. They are read at the first visit, and served from memory. */
export const dashboardRoutes: RouteGroup = (app, { engine }) => {
  let files: ReadonlyMap<string, Buffer> | undefined;
  const built = async (name: string): Promise<Buffer | undefined> => {
    files ??= await readBuilt();
    return files.get(name);
  };

  app.get("/", async (request, reply) => {
    if (!(await sessionOwner(engine, request))) return sendSignInPage(engine.config, reply, { script: KEEP_ADDRESS });
    const page = await built("index.html");
    return setSecurityHeaders(reply, ALLOWED).header("content-type", TYPES[".html"]).send(page);
  });

  app.get<{ Params: { name: string } }>("/assets/:name", async ({ params: { name } }, reply) => {
    const file = await built(`assets/${name}`);
    if (!file) return sendProblem(reply, { status: 404, detail: "The dashboard has no such file. Reload its page." });
    // A file's name holds the hash of its content.
    const headers = { "content-type": TYPES[extname(name)], "cache-control": "max-age=31536000, immutable" };
    return setSecurityHeaders(reply, ALLOWED).headers(headers).send(file);
  });
};
