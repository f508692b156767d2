const DAYS: Readonly<Record<string, string>> = {
  today:
    "hoy aujourd'hui heute oggi hoje vandaag dziś dzisiaj bugün сегодня сьогодні 今天 今日 本日 오늘 اليوم היום आज วันนี้",
  tomorrow: "mañana demain morgen domani amanhã jutro yarın завтра 明天 明日 내일 غدا غداً מחר พรุ่งนี้",
  monday: "lunes lundi montag lunedì segunda-feira maandag понедельник 周一 星期一 月曜日 월요일",
  tuesday: "martes mardi dienstag martedì terça-feira dinsdag вторник 周二 星期二 火曜日 화요일",
  wednesday: "miércoles mercredi mittwoch mercoledì quarta-feira woensdag среда 周三 星期三 水曜日 수요일",
  thursday: "jueves jeudi donnerstag giovedì quinta-feira donderdag четверг 周四 星期四 木曜日 목요일",
  friday: "viernes vendredi freitag venerdì sexta-feira vrijdag пятница 周五 星期五 金曜日 금요일",
  saturday: "sábado samedi samstag sabato zaterdag суббота 周六 星期六 土曜日 토요일",
  sunday: "domingo dimanche sonntag domenica zondag воскресенье 周日 星期日 日曜日 일요일",
};
const IN_ENGLISH = new Map(Object.entries(DAYS).flatMap(([day, names]) => names.split(" ").map((name) => [name, day])));
const DAY_NAME = new RegExp(`(?:(?<=über)|(?<![a-z]))(?:${[...IN_ENGLISH.keys()].reverse().join("|")})(?![a-z])`);
const LINKING_WORDS =
  /(?<!\p{L})(?:bis|um|uhr|el|a las?|antes de(?:l| las)?|para|à|avant|alle|entro|às|até|om|до|в|к)(?!\p{L})|[中前,.]|までに?|까지/gu;
const CLOCK_ALONE = /^(?:\d\d?[:h]\d\d|\d\d?h)?$/;

/**
 * A deadline in lower case, in English if it names its day in another language. Null where more stands beside that day
 * than a time, since the words that are not understood could change the date.
 */
export function withDayInEnglish(text: string): string | null {
  const [name] = DAY_NAME.exec(text.replaceAll("’", "'")) ?? [];
  if (name === undefined) return text;
  const rest = text.replaceAll("’", "'").replace(name, " ").replace(LINKING_WORDS, " ").trim();
  return CLOCK_ALONE.test(rest) ? `${IN_ENGLISH.get(name)} ${rest.replace(/h$/, ":00")}`.trim() : null;
}
