import type { CallCheck, OpenSession } from "../port.ts";
import { userConfigOf } from "./config.ts";
import { canEditFolderConfig, folderConfigIn, permissionLines, projectOf } from "./permissions.ts";
import { patternsFor } from "./profile.ts";

/** Codex sends the session's sandbox with each tool call, to a server that has this capability. */
const SANDBOX_STATE = "codex/sandbox-state-meta";

interface SandboxState {
  readonly permissionProfile?: {
    readonly type: string;
    readonly file_system?: {
      readonly type: string;
      readonly entries?: readonly {
        readonly access: string;
        readonly path: { readonly path?: string; readonly pattern?: string };
      }[];
    };
  };
}

function cureFor(session: OpenSession): string {
  const { agent, folder, env } = session;
  const steps = [];
  if (!canEditFolderConfig(session)) {
    const lines = permissionLines(session, true).join("\n");
    steps.push(`Put these lines at the top of ${folderConfigIn(folder)}, unless they are there:\n${lines}\n`);
  }
  if (projectOf(folder, userConfigOf(env)).trust !== "trusted")
    steps.push(`Run \`codex\` in ${folder}, and trust that folder.`);
  const again = `If that does not help, run \`watchbill connect codex ${agent}\`.`;
  return [...steps, `Start Codex in ${folder} itself, with no --sandbox option.`, again].join(" ");
}

/** Flags, trust and several files decide a session's sandbox, so only Codex can say which one is in force. */
export const codexCallCheck: CallCheck = {
  capability: SANDBOX_STATE,
  refuse(session, meta) {
    const profile = (meta[SANDBOX_STATE] as SandboxState | undefined)?.permissionProfile;
    if (!profile) return "Update Codex, since this version does not say which sandbox is in force.";
    // Its user has turned the sandbox off, so nothing can be denied.
    if (profile.type === "disabled" || profile.type === "external") return undefined;
    const denied = (profile.file_system?.entries ?? [])
      .filter(({ access }) => access === "deny")
      .map(({ path }) => path.path ?? path.pattern);
    const isDenied = session.privatePaths.flatMap(patternsFor).every((pattern) => denied.includes(pattern));
    return isDenied ? undefined : cureFor(session);
  },
};
