const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** Words that say nothing about which work is meant, in lower case and without accents. */
export const FUNCTION_WORDS = setOf(`
  a an the and or but nor of to in on at by for from with into onto as is are was were be been being am it its this that
  these those i me my we us our you your yours mine he she his her they them their has have had do does did will would shall should
  can could please pls so then than now just also very about via per ive im ill weve youre id s t ll ve re m d not no any
  some each every there here what why how when where which who whether if while after before until since up out off over
  under again too only still yet already one ones thing things task job work item https http www com
  el los las la le les un una unos unas une del de des du et y en al con por para que se su sus lo es esta estan ya como
  au aux sur dans pour avec est sont ete ce cette ces qui ne pas l il gli di da della dei delle nel alla che
  o os um uma dos das na nas nos em ao foi foram
  der die den dem und ein eine einen einem einer fur mit von vom zu zum zur auf aus bei nach ist sind wurde wurden
  unter uber um an am im zwei drei nicht jetzt alle het een van voor naar op zijn och att ve ile icin bir w z
  и в во на с со по для из к о об от до за у не что это все уже`);

/** Words that say that work starts, goes on or went well, and could be said of any work. */
export const STATUS_WORDS = setOf(`
  all good set ok okay yes yep sure got right away done finished complete completed successfully successful sorted handled
  start starting started resume resuming resumed continue continuing unblocked working looking taking picking back
  other second lgtm fine ready fixed verified confirmed resolved everything fully requested asked progress underway ongoing
  hecho listo lista terminado completado continuo sigo retomo retomando continuando
  fait termine fini reprends reprise erledigt fertig abgeschlossen weiter mache geht
  feito pronto concluido fatto completato riprendo klaar gedaan gotowe tamam tamamlandı devam
  готово сделано выполнено завершено продолжаю беру`);

/** The same in scripts that have no spaces. */
export const UNSPACED_STATUS_WORDS =
  /已完成|完成了?|完毕|搞定|继续|繼續|处理中|完了|終了|再開|続行|対応中?|완료|재개|계속/g;

/** Verbs and nouns so common in titles that sharing one is weak evidence. */
export const COMMON_WORDS = setOf(`
  add check create fix get look make new put run send set update use write find prepare change need help take go give try
  next last first today tomorrow week day time team`);

/** Labels that exclude each other. Each inner list is one label and its other spellings. */
export const LABEL_SETS: readonly (readonly string[])[] = [
  [
    "prod production produktion produccion producao prd прод продакшн 本番 生产 운영",
    "staging stg preprod стейджинг ステージング 预发布 스테이징",
    "dev development",
    "qa uat",
    "sandbox",
  ],
  ["eu europe european emea", "us usa america american", "uk", "apac asia", "latam", "canada", "australia"],
  ["enable enabled", "disable disabled"],
  ["install installed", "uninstall uninstalled"],
  ["east", "west"],
  ["north", "south"],
  ["blue", "green"],
  ["ios iphone", "android"],
  ["windows", "linux", "macos mac"],
  ["frontend", "backend"],
  ["primary", "replica secondary standby"],
  ["inbound incoming", "outbound outgoing"],
  ["internal", "external"],
  ["daily", "weekly", "monthly", "quarterly", "annual yearly"],
  ["english", "german", "french", "spanish", "italian", "portuguese", "dutch", "japanese", "chinese", "korean"],
];
