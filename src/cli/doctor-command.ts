import { pluralize } from "../../protocols/context/formatting.ts";
import { type AgentCheckOptions, checkAgents } from "../connect/agent-checks.ts";
import { type DoctorOptions, runDoctor } from "../setup/doctor.ts";
import { checkTimeout } from "../setup/findings.ts";
import { exitAfterFlush, printFindings } from "../setup/print-findings.ts";
import { print, printJson } from "../system/terminal.ts";

export async function doctorCommand(
  options: DoctorOptions & AgentCheckOptions & { config: string; json?: boolean },
): Promise<void> {
  checkTimeout(options.timeout);
  const sections = await runDoctor(options.config, {
    ...options,
    checkAgents: (config) => checkAgents(config, options),
  });
  const checks = sections.flatMap(({ title, findings }) => findings.map((each) => ({ section: title, ...each })));
  const count = (status: string): number => checks.filter((check) => check.status === status).length;
  const [failed, warnings] = [count("fail"), count("warn")];
  if (options.json) printJson({ ok: failed === 0, failed, warnings, checks });
  else {
    for (const { title, findings } of sections) printFindings(title, findings);
    print(`${count("ok")} passed, ${pluralize(warnings, "warning")}, ${failed} failed.`);
  }
  exitAfterFlush(failed > 0 ? 1 : 0);
}
