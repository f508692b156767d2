import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { code } from "../core/text.ts";
import { namesAFault, saysTroubleEnded } from "../grammar/emergency-prose.ts";
import { evidenceFor, ONE_WORD, wordingOf } from "../matching/evidence.ts";
import { phraseTest, saysStillFaulty, sentencesOf } from "../matching/status-phrases.ts";
import type { Incident } from "../records/incident.ts";
import { WITH_RESOLVED_SOS } from "../records/presence.ts";
import { HOUR } from "../time/duration.ts";
import { mayReadIncident } from "../visibility/readers.ts";
import { addHint, type Urgency } from "./hint-urgency.ts";

/* An agent may say in plain words that the fault of a resolved SOS is back, and believe that it has called for help. */

const RETURNS_WITHIN = 6 * HOUR;
const MOST_READ = 600;

const saysAgain = phraseTest(
  "again|back(?! (?:online|in|off))|return(?:ed|ing)|recurr?\\w*|reappear\\w*|second time|once more|(?:fresh|new|another) (?:wave|round|spike)|same (?:\\w+ )?as before|" +
    "otra vez|de nuevo|vuelv\\p{L}+|volvi[oó]|vuelto|de novo|voltou|novamente|(?:de|à) nouveau|wieder|erneut|di nuovo|opnieuw|weer|znowu|igen|снова|опять|знову",
  "又|再次|再発|また|再び|다시",
);
const saysSymptom = phraseTest(
  "errors?|[45]\\d\\ds?|timeouts?|timing out|fill(?:ed|ing) up|100 ?%|climbing|spiking|happening|issue|problem|fehler|erreurs?|errores|erros?|fall\\p{L}+|ошибк\\p{L}+",
);
const saysFixFailed = phraseTest(
  "spoke too soon|(?:fix|patch|workaround|restart) (?:did ?n[o'’]t|has ?n[o'’]t) (?:hold|held|last\\w*|stick|work\\w*)|(?:it|that)(?:['’]s| is) (?:down|happening|broken|failing) again",
);
/** The fault is over, explained, guarded against, or only supposed. */
const saysNoAlarm = phraseTest(
  "stable|healthy|green|normal|succeed\\w*|passed|back (?:up|down|to|under|below)|(?:(?<!fill\\w+ )up|working|works|fine|flowing|passing|running|live) again|no (?:\\w+ )?(?:errors?|[45]\\d\\ds?|failures|recurrence|sign)|zero|0 ?%|" +
    "cause[ds]?|post-?mortem|write-?up|timeline|lasted|during|was|were|prevent\\w*|to stop|so (?:that|it)|alert|if|in case|should|will|\\w+['’]ll|won['’]t|never|not|\\w+n['’]t|" +
    "funciona\\p{L}*|läuft|funktioniert|fonctionne|работает",
  "[?？]|正常|恢复|復旧|정상",
);

/** How a sentence is answered, if it may say that the fault is back. */
function urgencyOf(sentence: string, { id, raised, details }: Incident, isOwn: boolean): Urgency | undefined {
  if (isOwn && saysFixFailed(sentence)) return "hint";
  const isStillFaulty = saysStillFaulty(sentence);
  const hasReturned = saysAgain(sentence) && (namesAFault(sentence) || saysSymptom(sentence));
  if (!isStillFaulty && (!hasReturned || saysNoAlarm(sentence) || saysTroubleEnded(sentence))) return undefined;
  const { inTag } = evidenceFor(wordingOf(sentence), { title: raised?.issue ?? "", background: details });
  const isAboutIt = inTag >= ONE_WORD || idsIn(sentence, "I").includes(id);
  return isAboutIt ? "hint" : isOwn ? "echo" : undefined;
}

/** Tells an agent that nobody is paged for a resolved SOS: once in a hint, and before that once in an echo at most. */
export function hintAboutReturnedFault(incoming: MessageContext): void {
  const { ctx, by, at, parsed } = incoming;
  if (parsed.hints.length > 0) return;
  for (const raiser of ctx.records.presence.list(WITH_RESOLVED_SOS)) {
    const sos = raiser.resolvedSos;
    if (!sos || at <= sos.at || at - sos.at > RETURNS_WITHIN) continue;
    const incident = ctx.records.incidents.get(sos.id);
    if (incident?.status !== "resolved" || !mayReadIncident(ctx, by.handle, incident)) continue;
    const sentences = sentencesOf(incoming.text.slice(0, MOST_READ));
    const found = sentences.map((sentence) => urgencyOf(sentence, incident, raiser.id === by.handle));
    const urgency = found.includes("hint") ? "hint" : found.includes("echo") && !sos.echoed ? "echo" : undefined;
    if (!urgency) continue;
    ctx.records.presence.put({ ...raiser, resolvedSos: urgency === "hint" ? undefined : { ...sos, echoed: true } });
    const lead = `${sos.id} is resolved, so nobody is paged. If the fault is back, write `;
    addHint(incoming, urgency, [lead, code("[SOS: <issue>]")], [sos.id]);
  }
}
