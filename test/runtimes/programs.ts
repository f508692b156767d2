import { mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { condaProgram, install, npmPackage } from "../real/install.ts";

/** The package and the version of each command. */
const PACKAGES = {
  claude: ["@anthropic-ai/claude-code", "2.1.358"],
  "claude-agent-acp": ["@agentclientprotocol/claude-agent-acp", "0.117.1"],
  codex: ["@openai/codex", "0.177.4"],
  "codex-acp": ["@agentclientprotocol/codex-acp", "2.14.1"],
  openclaw: ["openclaw", "2026.9.6"],
} as const;
export type Program = keyof typeof PACKAGES;

const { uid } = userInfo();
/** Every checkout shares it. Delete it to install everything again. */
const cache = process.env.WATCHBILL_RUNTIMES_CACHE ?? join(tmpdir(), `watchbill-runtimes-${uid}`);
mkdirSync(cache, { recursive: true, mode: 0o700 });
if (statSync(cache).uid !== uid) throw new Error(`${cache} belongs to another user. Set WATCHBILL_RUNTIMES_CACHE.`);

const node = condaProgram("nodejs", "24.16.0", { cache, command: "node" });

/** True if Node 24 cannot be installed. The reason has been printed. Pass it to `describe.skipIf`. */
export const skipRuntimes = node === null;

/** A `PATH` that holds these programs, Node 24 and the system's commands. Each program is installed on first use. */
export function pathWith(programs: readonly Program[]): string {
  const path = [dirname(node), "/usr/bin", "/bin"].join(delimiter);
  const folders = programs.map((program) => {
    const [name, version] = PACKAGES[program];
    const folder = npmPackage(name, version, { cache, path, finish: (prefix) => runInstallScript(name, prefix, path) });
    return join(folder.slice(0, -name.length), ".bin");
  });
  return [...folders, path].join(delimiter);
}

/** Runs the package's own install script, and none of its dependencies', away from the user's home folder. */
function runInstallScript(name: string, prefix: string, path: string) {
  const home = mkdtempSync(join(tmpdir(), "watchbill-install-"));
  install("npm", ["rebuild", "--prefix", prefix, "--no-update-notifier", name], { PATH: path, HOME: home });
  rmSync(home, { recursive: true });
}
