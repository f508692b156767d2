/**
 * Turns of phrase that say how far work has come. They never pick a task or close one. They only make the referee less
 * sure, or make it speak, so a language that is missing here loses a safeguard and nothing else.
 */

/** A phrase may be tried again at each character of one long word, so the text that is searched has a limit. */
const LONGEST_SEARCHED = 4096;

/** `words` must stand alone. `unspaced` may stand anywhere. */
export function phraseTest(words: string, unspaced = "(?!)"): (text: string) => boolean {
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${words})(?![\\p{L}\\p{N}])|${unspaced}`, "iu");
  return (text) => pattern.test(text.slice(0, LONGEST_SEARCHED));
}

/** Some of the work is left. */
export const saysUnfinished = phraseTest(
  "(?:not|n['’]t|\\w+n['’]t) (?:\\S+ ){0,5}yet|no \\w+ yet|keeping (?:this|it) open|will (?:chase|follow up)|follows|after that|is \\w+ing now|so far|yet to|(?:not|\\w+n['’]t) (?:done|finished|complete)|" +
    "still (?:to|need\\w*|have to|on|in|open|pending|left|under\\w*|outstanding|missing|mine|\\w+ing)|" +
    "(?<!no |nothing |zero |\\b0 |(?:days?|months?|years?|[kmgt]i?b) )(?:remaining|remains?(?: to| open|(?=[.;!]|$))|outstanding|left to|(?<!(?:no|nothing|none) (?:\\w+ ){0,2})(?:is|are) left)|the rest(?! (?:is|are|looks?) (?:correct|fine|ok|good|right))|(?<!(?:good|ready|set|clear|cleared|ok|okay|safe|free|has|have|had|needs?) )to go|to-do|todos?(?= ?[:—–]| list\\b)|in progress|underway|ongoing|" +
    "half ?way|(?:almost|nearly|half|mostly|partly|partially|\\d{1,2} ?%) (?:done|there|finished|complete|ready)|(?:comes?|is|are|up) next|next(?=\\W*$)|next,? (?:up|is|i['’](?:ll|m)|i will|i am)|i(?:['’]ll| will) (?:now|next|then)|(?<!(?:ed|sent) (?:it |this )?)(?:back|on) to(?! (?:\\d|normal|green|baseline|you\\b|@))|moving on|" +
    "continu(?:es?|ing|o|ando)|resuming|now (?:\\w+ing|for|on)|(?:starting|doing) (?:\\S+ ){0,4}(?:now|next)|" +
    "todav[ií]a|a[uú]n|(?<!no )(?:faltan?|quedan?)|pendientes?|sigo|pas encore|il reste|restent|en cours|" +
    "noch (?:nicht|offen|aus|in)|fehl(?:t|en) noch|l[aä]uft noch|folg(?:t|en)|ainda|faltam|non ancora|manca(?:no)?|nog niet|" +
    "(?:el|o|il) resto|le reste|der rest|de rest|reszt[aę]|sisanya|geri kalan\\p{L}*|kalanı|henüz|jeszcze|belum|chưa|" +
    "ещ[её]|пока не|осталось|остальн\\p{L}+|продолжаю",
  "还没|還沒|尚未|还在|还剩|剩下|剩余|其余|进行中|まだ|残り|未完|作業中|進行中|引き続き|아직|나머지|남았|진행 중",
);

/** It names a part of some work. */
export const PART = new RegExp(
  "(?<![\\p{L}\\p{N}])(?:(?:first|1st|initial|rough) (?:draft|pass|half|batch|part|step|cut|round|version|\\d+)|" +
    "(?<!(?:in|by) )half(?! (?:as|day|hour|price|term|an? (?:second|minute|hour|day)|(?:of )?(?:the|its) (?:time|size|cost|price|memory|latency)))|" +
    "partial(?:ly)?|partly|so far|dry[ -]run|(?:part|step|phase|stage|batch) (?:\\d|one|two)|" +
    "parcial\\p{L}*|partiel\\p{L}*|teilweise|частично|" +
    "primera? (?:parte|paso|lote|mitad)|premi[eè]re (?:partie|étape)|erster? (?:teil|schritt|hälfte))(?![\\p{L}\\p{N}])|" +
    "第[一1]|初稿|部分|一部|일부",
  "iu",
);

const FRACTION =
  /(?<![\d/.])(\d[\d,]{0,8}) ?(?:\/|(?:\p{L}{1,20} ){0,2}(?:of(?: the)?|out of|von|de(?: l[oa]s)?|sur|su|van|av|af|z|dari|из|з)) ?(\d[\d,]{0,8})(?![\d/])/iu;

/** It gives a count, such as 3 of 5, that is well short of the whole. */
export function countsShort(text: string): boolean {
  const [done, total] = (FRACTION.exec(text) ?? []).slice(1).map((number) => Number(number.replaceAll(",", "")));
  return done !== undefined && total !== undefined && done > 0 && done < total * 0.85;
}

/** The work is beside the sender's main task. */
export const saysSideJob = phraseTest(
  "(?:^|i |i['’]ve |i['’]m )also|meanwhile|in the meantime|unrelated|separate(?:ly)?|btw|by the way|" +
    "side (?:job|task|note|quest|thing|fix)|on the side|aside|in passing|in parallel|quick (?:one|fix|detour|favou?r)|" +
    "while (?:i|that|it|waiting|the)|drive-by|one-off|" +
    "mientras(?: tanto)?|aparte|de paso|en attendant|au passage|nebenbei|zwischendurch|inzwischen|enquanto|nel frattempo|" +
    "заодно|попутно|кстати",
  "顺便|順便|与此同时|ついでに|別件|그동안|별도로",
);

/** It says outright that this is other work. */
export const saysOtherWork = phraseTest(
  "(?:separate|side|different|unrelated) (?:thing|job|task|issue|fix|one|problem)|(?:unrelated|separate|not related) (?:to|from)|" +
    "(?:not|nicht|pas|no es|while|except|but) T\\d+",
);

/** It makes a reservation. */
export const saysBut = phraseTest(
  "but|however|(?:al)?though|pero|sin embargo|mais|cependant|aber|allerdings|jedoch|mas|porém|però|maar|но|однако",
  "但是?|不过|しかし|ただし|ですが|하지만|지만",
);

/** It is about all of several things. */
export const saysAll = phraseTest(
  "all|both|every\\w*|each|tod[oa]s|amb[oa]s|tous|toutes|les deux|alle|beide|tutt[ei]|все|об[ае]",
  "全部|所有|都|すべて|全て|両方|모두",
);

/** It limits a statement to a part, or keeps a part. */
export const saysLimited = phraseTest(
  "only|just(?! (?:\\w+ed|got|now|heard|found|told|saw)\\b)|still|keep|except|go ahead|(?<=^\\W{0,3}(?:i )?)can (?:do|take|handle)|s[oó]lo|seulement|uniquement|nur|apenas|только",
  "只|仅|だけ|のみ",
);

/** Something is out of order now, or a command has ended in an error. */
export const saysFaulty = phraseTest(
  "(?<!(?:no|none|nothing|neither) (?:\\w+ ){0,3})(?:is|are|remains?) (?:still )?(?:corrupt(?:ed)?|invalid|unreachable|unavailable|offline|broken|failing)|" +
    "exit(?:ed with)?(?: exit)? (?:code|status) [1-9]\\d*|permission denied|access denied|(?:email|mail|message|it) bounced|(?:neither|none|nothing) (?:\\w+ ){0,2}(?:helped|worked)|did ?n[o'’]t (?:help|work)",
);

/** Something is left out. */
export const saysException = phraseTest(
  "except|apart from|other than|all but|but not|außer|bis auf|sauf|excepto|salvo|exceto|tranne|behalve|кроме|hariç",
  "除了|以外|除いて|제외",
);

const saysBegun = phraseTest(
  "kicked off|in (?:their|his|her) court|(?:just )?started|(?<!\\d )queued|triggered|eta|should take|in the background|" +
    "(?<!(?:no|nothing|zero|\\b0|none) )(?:awaiting|waiting (?:for|on)|pending)|" +
    "esperando|en attente|warte[nt]? auf|aguardando|in attesa|ожида\\p{L}+",
  "等待|已[开開]始|已启动|预计|待ち|開始しました|대기|시작했",
);

/** The sender could not do something. */
export const saysUnable = phraseTest(
  "could ?n[o'’]t|unable to|(?:was|were|am|['’]m) ?n[o'’]t able|unfortunately|i (?:do ?n[o'’]t have|have no|lack) (?:\\w+ ){0,2}(?:access|permission|credentials)\\w*|" +
    "leider|nicht möglich|malheureusement|lamentablemente|infelizmente|purtroppo|к сожалению|n['’]ai pas pu|impossible d\\S+(?: \\p{L}+)?|imposible|no (?:pude|he podido|se (?:pudo|ha podido)|fue posible)|não (?:consegui|foi possível)|konnte (?:\\p{L}+ ){0,4}nicht|non sono riuscit[oa]|не (?:удалось|смогла?)",
  "未能|没能|无法|できませんでした|못했",
);

const saysBroken = phraseTest(
  "(?<!(?:0|no|none|zero|nothing|had) )(?:failed|crashed|aborted|timed out)|rolled back|" +
    "échec|fehlgeschlagen|gescheitert|(?:a )?échoué|falló|fallid[oa]|falhou|fallit[oa]|mislukt|провал\\p{L}*",
  "(?<![0零无] ?[个次]?)失[败敗](?![ ：:]*0|な[しく])|실패(?! ?(?:0|없))",
);

/** Something went wrong. */
export const saysFailed = (text: string): boolean => saysBroken(text) || saysUnable(text);

/** Work has only begun or still waits, or has gone wrong. */
export const saysBegunOrFailed = (text: string): boolean => saysBegun(text) || saysFailed(text);

/** A reviewer lets the work pass. */
export const saysApproved = phraseTest(
  "lgtm|approved?|pass(?:e[sd])?|accepted|(?:looks?|all) (?:good|fine|right|correct|great|solid)|good to (?:go|merge|ship)|ship it|" +
    "no (?:issues|problems|concerns|objections|changes)|verified|aprobad[oa]|aprovad[oa]|approuvée?|freigegeben|одобрено",
  "✅|👍|通过|承認|승인",
);

/** A reviewer does not let the work pass. */
export const saysRejected = phraseTest(
  "(?<!(?:no|without|zero) (?:\\w+ )?)(?:changes? (?:are |is )?(?:requested|required|needed)|request(?:ed|ing)? changes|" +
    "needs? (?:\\w+ ){0,2}(?:changes?|work|rework|rewrite|fix(?:es|ing)?|revisions?)|blockers?|blocking issues?)|" +
    "(?:not|\\w+n['’]t|cannot) (?:\\w+ )?(?:approv\\w+|pass\\w*|ready|accept\\w+)|rejected|send(?:ing)? (?:it |this )?back|" +
    "(?:must|please) (?:be )?fix\\w*|before (?:it can be )?merg\\w+|rechazad[oa]|no aprobad[oa]|refusée?|abgelehnt|отклонено",
  "❌|[不未]通过|需要修改|差し戻|반려",
);

/** It says in so many words that a fault has not ended. */
export const saysFaultRemains = phraseTest(
  "still (?:down|broken|offline|full|failing|fails?|unreachable|out|dead|red|timing out|(?:getting|seeing|returning) (?:\\w+ )?(?:errors|timeouts|5\\d\\ds?))|" +
    "(?:users|customers|people) (?:still can(?:no|['’])t|can(?:no|['’])t (?:\\w+ ){1,3}yet)|not (?:yet |fully )?(?:fixed|resolved|over|back)|" +
    "keeps? (?:failing|crashing|timing out)|siguen? (?:caíd[oa]s?|sin|fallando)|toujours (?:en panne|hors)|pas (?:encore )?(?:réglé|résolu)|(?:immer )?noch (?:down|offline|nicht erreichbar)|should be (?:back|up|fixed|over) (?:in|by|soon|shortly)",
);

const saysOutOfOrder = phraseTest(
  "partial(?:ly)?|partly|(?:is|are|remains?|stays?) (?:offline|failing|unreachable|unavailable|unresponsive|broken|timing out|down(?! (?:to|by|from|\\d)))",
);

/** A fault goes on, or something is out of order now. */
export const saysStillFaulty = (text: string): boolean => saysFaultRemains(text) || saysOutOfOrder(text);

/** Something was passed over or put off. A count, as in "skipped 12 duplicates", is part of a result. */
export const saysPutOff = phraseTest(
  "(?<!(?:\\d|no|nothing|none) (?:\\w+ ){0,2})(?:skipp(?:ed|ing)|left out|leaving out|postponed|deferred|put off|held off|on hold|" +
    "(?:did ?n[o'’]t|ha(?:ve|s) ?n[o'’]t) (?:got(?:ten)? to|get to|done|do|started)|" +
    "pospuest[oa]|aplazad[oa]|omit[ií]|adiad[oa]|reportée?|verschoben|übersprungen|ausgelassen|отложен\\p{L}*|пропустил\\p{L}*)(?!:? \\d)",
  "跳过|推迟|延期|스킵|보류",
);

/** It speaks of a time to come. */
export const saysLater = phraseTest(
  "will|(?:scheduled|planned|queued) for|tonight|tomorrow|later|next (?:week|month|sprint|window)|mañana|demain|amanhã|завтра",
  "明天|明日|내일",
);

/** It is a question, a percentage or a promise. */
export const saysAhead = (text: string): boolean =>
  /[?？%]|['’]ll\b|\bwill\b|\bshould be \w+ (?:in|by|within|around|soon|shortly)\b/i.test(text);

/** It reports on work that is under way, and does not name new work. */
export const saysProgress = phraseTest(
  "still|now|waiting|continuing|resuming|retrying|next step|step \\d|phase \\d|half ?way|almost|nearly|so far|eta|" +
    "\\d+ ?%|\\d+ ?(?:/|of) ?\\d+|sigo|todavía|ahora|esperando|encore|toujours|maintenant|noch|jetzt|weiter|ainda|agora|" +
    "ещ[её]|сейчас|жду|продолжаю|الآن",
  "继续|正在|中$|중$|等待|引き続き|再開|待ち|계속|재개",
);

/** Some work has ended. */
export const saysFinished = phraseTest(
  "that(?:['’]s| is| should be) (?:everything|all|it)|nothing (?:more|left|else)|done|finished|completed?|wrapped up|all set|sorted|taken care of|shipped|merged|deployed|fixed|resolved|is live|" +
    "hecho|list[oa]|terminad[oa]|completad[oa]|terminé|fait|fini|erledigt|fertig|abgeschlossen|feito|pronto|conclu[ií]d[oa]|" +
    "fatto|completat[oa]|klaar|gotowe|tamamlandı|готов[оаы]?|сделано|выполнено|завершен[оа]?",
  "✅|✔|完成|搞定|完了|終わりました|완료|끝났",
);

/** Work cannot go on, or is given up or withdrawn. */
export const saysStopped = phraseTest(
  "(?<!not |n['’]t |no longer )(?:blocked|stuck)|can(?:no|['’])t|unable|no access|denied|waiting (?:on|for)|giv(?:e|ing) (?:it |this |one )*(?:up|back)|" +
    "hand(?:ing)? (?:it|this)|drop(?:ping)?|releasing|declin(?:e|ing)|cancel\\w*|never ?mind|no longer|scrap|disregard|" +
    "bloquead[oa]|bloqué|blockiert|no puedo|заблокирован\\p{L}*|не могу|отмен\\p{L}+",
  "卡住|无法|取消|できません|キャンセル|막혔|취소",
);

/** Something must happen first. */
export const saysWaiting = phraseTest(
  "a?wait\\w*|need\\w*|requir\\w+|depend\\w*|pending|after|until|till|before|first|once|blocked (?:on|by)",
);

/** The sender agrees to what it was asked. */
export const saysAccepted = phraseTest(
  "on it|sure|will do|got it|acknowledged|understood|happy to|i['’]ll take|taking (?:this|it)|of course|roger|ok(?:ay)?|" +
    "claro|vale|entendido|d['’]accord|je m['’]en occupe|alles klar|mache ich|certo|va bene|принято|хорошо|беру",
  "收到|好的|承知|了解|かしこまり|รับทราบ|알겠",
);

/** It asks for something. */
export const saysRequest = phraseTest(
  "please|pls|plz|(?:can|could|would|will) (?:you|someone|somebody|anyone)|need you|mind|when you (?:get|have)|also|" +
    "por favor|bitte|s['’]il|peux-tu|per favore|пожалуйста",
  "[?？]|请|請|麻烦|帮|ください|お願い|주세요|부탁",
);

/** The sender no longer wants what it asked for. */
export const saysWithdrawn = phraseTest(
  "cancel\\w*|never ?mind|no longer|no need|not needed|don['’]t (?:need|bother)|scrap|disregard|ignore|forget|drop|skip|shelved|" +
    "call(?:ed|ing)? (?:it )?off|withdraw\\w*|olv[ií]d\\p{L}+|annul\\p{L}+|vergiss|streich\\p{L}+|hat sich erledigt|storn\\p{L}+|отмен\\p{L}+|не нужно|" +
    "laat (?:maar|het) zitten|trek (?:\\p{L}+ ){1,3}in|ingetrokken|ziehe? (?:\\p{L}+ ){1,3}zurück|laisse tomber|lascia (?:stare|perdere)|esquece|ya no hace falta|odwoł\\p{L}+|wycof\\p{L}+|zruš\\p{L}+|avlys\\p{L}*|peru(?:taan|n)|" +
    "скасу\\p{L}+|anul\\p{L}+|hủy|huỷ|iptal|batal\\p{L}*|avbryt|ακύρω\\p{L}+|ألغ\\p{L}*|إلغاء|रद्द",
  "取消|不用了|キャンセル|不要|취소|ยกเลิก",
);

/** It asks the same of every reader. */
export const saysEach = phraseTest(
  "(?:each|every one|both|all) of you|(?:each|every) (?:agent|bot)|you (?:each|both|all) (?:must|need|should)|every(?:one|body) (?:must|needs|should)|" +
    "cada uno|chacun|jede[rs]? von euch|cada um|каждый из вас",
  "每个人|各自|各位都|각자",
);

/** The sender takes back something that it said. */
export const saysCorrection = phraseTest(
  "correction|replaces|wrong (?:day|date|one)|actually|sorry|oops|my (?:bad|mistake)|too (?:soon|early)|premature\\w*|scratch that|tak(?:e|ing) (?:that|it) back|" +
    "re-?open\\w*|not (?:done|finished|fixed|live)|turns out|again|korrektur|corrección|correção|поправка",
  "更正|訂正|정정",
);

/** The sender takes back its news of finished work. */
export const saysTooSoon = phraseTest(
  "(?:spoke|(?:marked|called|closed|reported|posted) (?:\\S+ ){0,4}?)\\s?(?:too (?:soon|early)|prematurely)|(?:that|done|it) was premature|" +
    "jumped the gun|scratch that|(?:i )?tak(?:e|ing) (?:that|it|my done) back|(?:i retract|retracting) (?:that|it|my)|" +
    "zu früh (?:gefreut|gemeldet)|me adelanté|parlé trop vite|falei cedo demais|поторопил\\p{L}+",
  "说早了|撤回",
);

/** A line such as `Remaining: none` or `Failed: 0`, which does not mean what its label says. */
const EMPTY_FIELD = /^[^:]{1,30}: ?(?:none|nothing|no|n\/a|0|[-—–])\W{0,3}$/i;

export function sentencesOf(text: string | undefined): string[] {
  return text
    ? text.split(/(?<=[.!?;])\s+|[\n。！？]+/, 8).filter((each) => each !== "" && !EMPTY_FIELD.test(each))
    : [];
}
