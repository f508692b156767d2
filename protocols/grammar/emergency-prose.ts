import { type Line, ownText } from "./lines.ts";
import { withoutCode } from "./markup.ts";

// An emergency that is told in plain sentences, with no siren or heading.

const FAULT =
  /\b(?:down|offline|outage|unreachable|unresponsive|unavailable|not (?:responding|working)|fail(?:ed|ing|ure)|crash\w*|corrupt\w*|breach\w*|leak\w*|compromised|data loss|lost|delet(?:ed|ing)|wip(?:ed|ing)|exposed|full|expired|broken)\b/i;
const TRANSLATED_FAULT =
  /ca[ií]d[oa]|no responde|fora do ar|en panne|ausgefallen|nicht erreichbar|упал|не отвечает|宕机|挂了|崩溃|ダウン|落ちて|다운/i;
const HAS_ENDED =
  /(?<!not |n['’]t |not yet |be |get )\b(?:resolved|fixed|recovered|false alarm|all clear|back (?:up|online))\b|\bno (?:\w+ )?(?:alerts?|incidents?|emergenc|outages?|issues)/i;
const LOOKS_BACK_OR_AHEAD =
  /\b(?:yesterday|last (?:night|week)|post-?mortem|recap|if|when(?:ever)?|in case|example)\b/i;

/** In the sender's own voice, it calls the matter an emergency or asks for a person at once. */
const CALLS_FOR_HELP = new RegExp(
  "\\b(?:(?:this is|it['’]s|we have|i have) an? (?:\\w+ )?emergency|(?<=^|[.,!] |\\b(?:i|we) (?:\\w+ly )?)need (?:a human|a person|an owner|human \\w+)|" +
    "(?:need|send) (?:\\w+ )?(?:help|someone|somebody)(?: \\w+){0,3} (?:now|immediately|urgently|asap)|help(?: now| asap|!))",
  "im",
);
const TRANSLATED_CALL =
  /necesit\p{L}+ (?:ayuda|a una persona|a alguien|(?:a )?un humano)|precis\p{L}+ de (?:ajuda|uma pessoa|um humano)|besoin d['’](?:aide|un humain)|brauchen? (?:\p{L}+ )?(?:hilfe|einen menschen)|нуж(?:ен|на) (?:человек|помощь)|需要人工|人間の対応|사람이 필요/iu;
/** These need no word for a fault beside them. */
const CALLS_AT_ONCE =
  /\b(?:i|we) need (?:a human|a person|an owner)(?: \w+){0,3} (?:now|immediately|urgently|asap)\b|(?<!\b(?:no|não) )(?:es una emergencia|é uma emergência)|c['’]est une urgence|(?:ist|haben) ein(?:en)? notfall|(?<!不)是紧急情况|緊急事態です/i;

const LIVE = "prod(?:uction)?";
const IS_DOWN = "(?:is|are|went|has gone) (?:\\w+ly |still |hard )?(?:down(?! (?:to|by|from|\\d))|offline|unreachable)";
/** Faults that are an emergency in any team, though nobody calls for help. */
const GRAVE_FAULT = new RegExp(
  [
    `\\b${LIVE}(?: \\w+){0,2} ${IS_DOWN}`,
    `\\b(?:took|brought|knocked) (?:${LIVE} down|down ${LIVE})`,
    `${IS_DOWN} for (?:every(?:one|body)|all (?:our )?(?:customers|users))`,
    `${IS_DOWN}[^.]{0,40}\\bi can(?:no|['’])t (?:fix|restart|recover|bring)`,
    "\\b(?:customers|users) can(?:no|['’])t (?:log ?in|sign in|pay|check ?out)\\b(?! (?:with|by|on|from|using|via|without))",
    `\\b(?:accidentally|mistakenly) (?:dropped|deleted|wiped|truncated|overwrote) (?:\\w+ ){0,2}${LIVE}`,
    "\\bwe(?:['’]ve| have| were| got|['’]re| are)(?: been| being)? (?:hacked|breached|compromised|under attack)",
    "\\b(?:our|my) (?:\\w+ ){0,2}(?:keys?|credentials|secrets?|passwords?) (?:was|were|is|are|got|ha(?:s|ve) been) (?:leaked|stolen|compromised)",
  ].join("|"),
  "i",
);
/** Such a fault is planned, only asked about, or denied. */
const IS_NO_SURPRISE = /\b(?:maintenance|planned|scheduled|drill|simulat\w+|assum\w+|whether|not|say(?:s|ing)?)\b|\?/i;
const OPENING_LINES = 6;
const LONGEST_READ = 300;

/** Whether a text names a fault, such as something that is down or lost. */
export const namesAFault = (text: string): boolean => FAULT.test(text);

/** Whether a text says that the trouble is over, or that there is none. */
export const saysTroubleEnded = (text: string): boolean => HAS_ENDED.test(text);

function tellsOfGraveFault(text: string): boolean {
  return text.split(/(?<=[.!?,;])\s|\n/).some((clause) => GRAVE_FAULT.test(clause) && !IS_NO_SURPRISE.test(clause));
}

/**
 * Whether the opening of a message tells of a fault and calls for a person. A grave fault is enough by itself, unless
 * the message `isAtWork` on a task, whose title may name that fault.
 */
export function tellsOfEmergency(lines: readonly Line[], isAtWork: boolean): boolean {
  const opening = lines.slice(0, OPENING_LINES).map((line) => ownText(line).slice(0, LONGEST_READ));
  const text = withoutCode(opening.join("\n"));
  const isEmergency =
    CALLS_AT_ONCE.test(text) ||
    (CALLS_FOR_HELP.test(text) && FAULT.test(text)) ||
    (TRANSLATED_CALL.test(text) && TRANSLATED_FAULT.test(text)) ||
    (!isAtWork && GRAVE_FAULT.test(text) && tellsOfGraveFault(text));
  return isEmergency && !HAS_ENDED.test(text) && !LOOKS_BACK_OR_AHEAD.test(text);
}
