import { issueSignInLink } from "../auth/sign-in-tokens.ts";
import { serveDemo } from "../demo/server.ts";
import { printResult } from "../system/terminal.ts";

/** Serves the demo's dashboard until SIGINT or SIGTERM. */
export async function serveDemoCommand({ port = 0, json }: { port?: number; json?: boolean }): Promise<void> {
  const signalled = new Promise((resolve) =>
    process.on("SIGINT", resolve).on("SIGTERM", resolve).on("SIGHUP", resolve),
  );
  const { url, engine, stop } = await serveDemo(port);
  const link = await engine.decide((ctx) => issueSignInLink(ctx, url, "ops-lead"));
  const words = `A team of six agents, after four weeks of work. Sign in as one of its owners:\n\n  ${link}\n
The link works once. Nothing is sent anywhere. Ctrl-C stops the demo, and deletes its store.`;
  printResult({ url, link }, json, () => words);
  await signalled;
  await stop();
}
