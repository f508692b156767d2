/**
 * The grammar's words in the other languages that models most often write: Spanish, Portuguese, French, German, Italian,
 * Dutch, Russian, Chinese, Japanese and Korean. Each list is in lower case, with commas between its entries.
 */

export const TRANSLATED_KEYWORDS = {
  done:
    "hecho,completado,terminado,finalizado,feito,concluído,fait,terminé,erledigt,fertig,abgeschlossen,fatto,completato," +
    "klaar,готово,выполнено,сделано,完成,已完成,完了,완료",
  handling:
    "en curso,en progreso,en proceso,em andamento,en cours,in arbeit,in bearbeitung,übernommen,in corso,в работе," +
    "处理中,進行中,进行中,正在处理,対応中,作業中,진행 중,진행중,처리 중,처리중",
  blocked:
    "bloqueado,bloqueada,bloqué,blockiert,bloccato,geblokkeerd,заблокировано,阻塞,受阻,ブロック,ブロック中,차단됨",
  approval:
    "aprobación,aprovação,approbation,freigabe,genehmigung,approvazione,goedkeuring,согласование,审批,承認依頼,승인 요청",
  escalate: "escalación,escalada,escalade,eskalation,escalatie,эскалация,エスカレーション,에스컬레이션",
  resolved: "resuelto,resolvido,résolu,gelöst,behoben,risolto,решено,已解决,解決,解決済み,해결,해결됨",
};

export const TRANSLATED_LABELS: Readonly<Record<string, string>> = {
  task: "tarea,tarefa,tâche,aufgabe,compito,attività,taak,задача,задание,任务,任務,タスク,작업,업무",
  current: "actual,atual,actuel,en cours,aktuell,attuale,сейчас,текущая задача,当前,当前任务,現在,현재",
  context: "contexto,contexte,kontext,hintergrund,contesto,контекст,背景,上下文,コンテキスト,맥락,배경,컨텍스트",
  blockers:
    "bloqueos,bloqueado,bloqueadores,bloqueios,blocages,bloquants,bloqué,blockiert,hindernisse,blocchi,блокеры," +
    "阻塞,阻碍,障碍,ブロッカー,차단 요소,블로커",
  deadline:
    "fecha límite,plazo,prazo,échéance,date limite,délai,frist,fällig,scadenza,срок,дедлайн,截止,截止时间,截止日期,期限," +
    "締切,締め切り,마감,마감일,기한",
  priority:
    "prioridad,prioridade,priorité,priorität,priorità,prioriteit,приоритет,优先级,優先級,優先度,優先順位,우선순위",
  next: "siguiente,próximo,suivant,ensuite,als nächstes,nächster schritt,prossimo,далее,下一步,次,다음",
  issue: "problema,problème,probleem,проблема,问题,問題,문제",
  impact: "impacto,auswirkung,auswirkungen,impatto,влияние,影响,影響,영향",
  action:
    "acción necesaria,acción requerida,ação necessária,action requise,maßnahme,erforderliche aktion,azione richiesta," +
    "требуется,需要的操作,所需操作,必要な対応,필요한 조치",
  to: "para,asignado a,pour,assigné à,an,кому,исполнитель,负责人,担当,担当者,담당자",
};

/** Patterns for the words that open a summary, or an account of last night. `unspaced` may stand inside other words. */
export const TRANSLATED_RECAP = {
  words:
    "resumen|anoche|ayer|informe diario|resumo|ontem|résumé|récap\\p{L}*|bilan|cette nuit|\\p{L}{0,8}zusammenfassung|rückblick|" +
    "tagesbericht|gestern|letzte nacht|riepilogo|ieri|stanotte|samenvatting|gisteren|сводка|итоги|вчера",
  unspaced: "总结|回顾|日报|昨晚|昨天|まとめ|振り返り|日報|昨夜|昨日|요약|어젯밤|어제",
};

/** Words for "none". */
export const TRANSLATED_NONE =
  "ningun[oa]|nada|nenhuma?|aucune?|rien|keine[rs]?|nichts|nessun[oa]|geen|brak|ingen|inga|yok|немає|нет|无|無|没有|暂无|(?:特に)?なし|無し|없음";

/** Patterns for the words of each priority. */
export const TRANSLATED_LEVELS = {
  P1: "urgente|crític[ao]|critique|dringend|kritisch|срочн\\p{L}*|критич\\p{L}*|紧急|緊急|最高|긴급",
  P2: "alta|haute|élevée|hoch|hoog|высок\\p{L}*|高|높음",
  P3: "m[eé]dia|normale|moyenne|mittel|средн\\p{L}*|обычн\\p{L}*|中|普通|보통",
  P4: "baja|baixa|basse|faible|niedrig|bassa|laag|низк\\p{L}*|低|낮음",
};
