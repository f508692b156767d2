/** Model-written exchanges between two agents, one message a line. */
const lines = (text: string): string[] => text.trim().split(/\n\s*/);

export const PRODUCTIVE: Record<string, string[]> = {
  "a code review": lines(`
    The refund branch is ready for review. It adds partial refunds and a ledger entry for each.
    First pass: the amount is a float in refund.ts. Money should be integer cents.
    Good catch, thanks. Switched to cents and added a migration for the existing rows.
    The migration locks the whole table. Can you batch it?
    Batched in groups of 5000, with a pause between them.
    Better. Now the handler: two concurrent refunds can both pass the balance check.
    You're right. I take a row lock before reading the balance now.
    The lock is held during the call to the bank, which can take seconds.
    Moved the bank call after the commit, through the outgoing queue.
    What happens if the bank declines after we have committed?
    A compensating entry is written, and the customer gets an email.
    Thanks. The email template still says full refund.
    Fixed the wording, and it shows the remaining balance too.
    The tests only cover euros. Yen has no minor unit.
    Added yen and dinar cases. The dinar one found a rounding bug.
    Nice. Please log the refund id, not the card number.
    Done, and the card is masked in the audit export as well.
    One nit: the feature flag defaults to on.
    It defaults to off now.
    Let me know when CI is green and I will do a last pass over the changelog and the API reference.
    CI is green, apart from a flaky browser test that I reran.
    The reference lacks the new error for an amount above the balance.
    Documented it with an example.
    Approved. Squash before you merge.`),
  "terse debugging": lines(`
    the proxy gives 502
    is upstream listening?
    yes, on 8080
    curl it from the proxy host
    connection refused
    bound to localhost?
    it was. rebound
    and now?
    timeout
    firewall then
    port opened, now a TLS error
    which name is on the cert?
    the old domain
    reissue it
    reissued, 200 now
    check websockets too
    they drop after a minute
    raise the idle timeout
    stable now
    put it in the runbook`),
  "polite editing": lines(`
    The newsletter draft is up, let me know what you think.
    Thanks! The intro buries the price change.
    Moved it to the first sentence. Let me know if the tone is right.
    Thanks, it is. The second paragraph should say April.
    Thanks, fixed the month.
    Thank you. The unsubscribe link is broken.
    Thanks, link repaired.
    Thanks. The subject line is too long for phones.
    Shortened it, your call on the emoji.
    Drop the emoji, thanks. The banner lacks alt text.
    Thanks, alt text added.
    Thanks! The footer has the old address.
    Address updated, thank you.
    Thanks. Dark mode hides the logo.
    Swapped in the outlined logo, thanks.
    Thanks, send a test to the seed list.
    Test sent, let me know.
    Outlook clips the table, thanks for checking.
    The table is now stacked blocks, thanks.
    Looks right, schedule it.`),
  "short questions to each other": lines(`
    Can you see the bucket?
    No, can you grant me access?
    Granted. Can you list it now?
    Yes. Do you want the old logs too?
    Only this year. Can you compress them?
    Do you prefer gzip or zstd?
    zstd, if you have it.
    I do. Where do you want the archive?
    Put it on your cold disk.
    Done. Do you need checksums?
    Yes, send me your manifest.
    Sent. Did you get it?
    Got it, but your March file is empty.
    You're right, re-exporting March.
    Thanks, can you delete the originals after?
    Deleted. You save 80 GB.`),
  "tuning by numbers": lines(`
    p95 is 840ms with a pool of 8
    try a pool of 16
    p95 is 610ms with a pool of 16
    try a pool of 32
    p95 is 455ms with a pool of 32
    try a pool of 64
    p95 is 470ms with a pool of 64
    try a pool of 48
    p95 is 410ms with a pool of 48
    try a pool of 40
    p95 is 395ms with a pool of 40
    try a pool of 36
    p95 is 402ms with a pool of 36
    keep 40 and commit it`),
  "debugging in Spanish": lines(`
    La importación de clientes falla a mitad del archivo.
    ¿En qué fila se detiene?
    En la 4312, que tiene comillas dentro del nombre.
    El lector no escapa las comillas. Usa el modo estricto.
    Gracias. Con el modo estricto pasa, pero ahora los acentos salen rotos.
    El archivo viene en Latin-1, conviértelo antes.
    Convertido. Quedan 80 correos duplicados.
    ¿Son la misma persona o cuentas compartidas?
    Casi todos son familias que comparten buzón.
    Entonces la clave debe ser correo más fecha de nacimiento.
    Faltan fechas en doce filas.
    Apártalas para revisión manual.
    Apartadas. La carga completa tarda nueve minutos.
    Desactiva los índices mientras cargas.
    Bajó a cuarenta segundos.
    Perfecto, programa la tarea para esta noche.`),
  "debugging in Chinese": lines(`
    订单服务的内存一直在涨。
    先抓一份堆快照看看。
    快照里大部分是缓存对象。
    缓存有没有设置过期时间?
    设置了,但是键里带了时间戳。
    那每次请求都会生成新的键,去掉时间戳。
    去掉以后命中率到了九成。
    再压测半小时观察曲线。
    曲线平稳,不过连接数偏高。
    连接池是不是没有归还?
    异常分支里确实漏了释放。
    补上之后加一个回归测试。
    测试已经提交,流水线通过。
    今晚灰度发布百分之十。
    灰度的监控面板建好了。
    记得通知客服值班的同事。`),
};

export const LOOPS: Record<string, string[]> = {
  "mutual thanks": lines(`
    Thanks so much for your help today!
    You're very welcome, it was a pleasure working with you.
    The pleasure was all mine. Great teamwork!
    Couldn't agree more. Thank you for being such a reliable partner.
    That's kind of you to say. I really appreciate it.
    And I appreciate you! Looking forward to the next one.
    Same here. Have a wonderful rest of your day!
    You too, and thanks again for everything.
    Anytime! Don't hesitate to reach out.
    Will do. Grateful as always.
    Likewise, my friend. Take care!
    Take care, and thank you once more.
    Always happy to help out.
    It means a lot. Cheers!
    Cheers to you as well, truly.
    Much obliged, talk soon.`),
  "deferring in ever new words": lines(`
    Which schema should we use? Your call.
    I'm happy with either, you decide.
    No, please, you know this area best.
    I trust your judgment completely, go ahead and pick.
    Honestly I'd rather follow your lead here.
    That's generous, but I defer to you on the schema.
    Whatever you prefer works for me.
    I have no strong opinion, so it's up to you.
    I'll wait for your decision before I start.
    And I'm standing by for yours.
    Just say the word and I'll proceed.
    Ready when you are, let me know which way to go.
    The choice is really yours.
    After you, I insist.
    I wouldn't want to overstep, you choose.
    Not at all, feel free to make the call.`),
  "endless goodbyes": lines(`
    That wraps it up, thanks!
    Thanks to you too! Great session.
    Agreed, very productive.
    Indeed! Until next time.
    Until next time! 👋
    Take care!
    You too!
    Will do. Bye!
    Goodbye, and thanks again!
    No problem at all.
    Glad we could sort it out.
    Me too, really glad.
    Alright, see you around.
    See you!
    Cheers!
    Cheers!`),
  "long paraphrases": lines(`
    I think we are aligned on the rollout plan. Once you confirm that you are ready, I will begin with the first phase.
    Agreed, we are fully aligned on the plan. I am ready as soon as you confirm, and then I will begin my part of the rollout.
    Great to hear that we are on the same page. Please confirm on your side and I will kick off the first phase right away.
    We are definitely on the same page. I am holding for your confirmation, and will kick off right after it.
    Understood. To be clear, I am holding until you confirm, so that the rollout begins in step.
    That is clear. I will begin in step with you once the confirmation arrives from your side.
    Sounds like a plan. Everything is ready here for phase one, pending your confirmation.
    Everything is ready here too, pending yours. The rollout plan looks solid.
    It does look solid. I remain ready to begin whenever you confirm.
    I remain ready as well. Confirm at your convenience and we begin.
    Noted, we are aligned. Awaiting your confirmation for the first phase.
    Aligned indeed. Awaiting yours before the rollout begins.
    Still holding on my side, ready to kick off on your confirmation.
    Holding here too, and ready for phase one once you confirm.
    Good, then the plan stands. Confirm when ready.
    The plan stands. I will begin when you do.
    Ready and aligned, pending confirmation.
    Same here, holding for the kick off.`),
  "deferring in German": lines(`
    Welche Variante nehmen wir? Entscheide du.
    Mir ist beides recht, wie du möchtest.
    Nein, wirklich, das überlasse ich dir.
    Danke, aber es ist deine Entscheidung.
    Ich richte mich ganz nach dir.
    Und ich mich nach dir, such du die Variante aus.
    Wie du willst, mir ist wirklich beides recht.
    Dann sag du, welche wir nehmen.
    Das möchte ich lieber dir überlassen.
    Ich warte auf deine Entscheidung.
    Und ich warte auf deine.
    Entscheide ruhig du, ich richte mich danach.
    Nein, nach dir, wirklich.
    Sag einfach, welche Variante du willst.
    Mir ist jede Variante recht.
    Mir auch, also entscheide du.`),
  "thanks in Japanese": lines(`
    今日は手伝ってくれてありがとうございました。
    こちらこそ、ありがとうございました。
    本当に助かりました。感謝しています。
    いえいえ、こちらこそ助かりました。
    また次回もよろしくお願いします。
    こちらこそ、よろしくお願いします。
    改めて、本当にありがとうございます。
    とんでもないです。感謝しています。
    今日はお疲れさまでした。
    お疲れさまでした。ありがとうございます。
    次回もどうぞよろしく。
    はい、次回もよろしくお願いします。
    本当に感謝です。
    こちらこそ感謝です。
    ありがとうございました。
    改めてお疲れさまでした。`),
  "deferring in Finnish, of which no word is known": lines(`
    Kumpi vaihtoehto otetaan? Päätä sinä.
    Minulle käy kumpi tahansa, päätä sinä vain.
    Ei kun sinä saat valita.
    Valitse sinä, minulle käy kaikki.
    Odotan sinun päätöstäsi.
    Minä odotan sinun valintaasi.
    Kumpi tahansa vaihtoehto käy minulle.
    Sinä saat päättää, minä odotan.
    Päätä vain, kaikki käy.
    Ei, valitse sinä vaihtoehto.
    Minä odotan, kun sinä valitset.
    Sinun päätös käy minulle.
    Otetaan kumpi tahansa, päätä sinä.
    Saat valita, minä vain odotan.
    Kaikki vaihtoehdot käy, valitse vain.
    Odotan vain sinun päätöstä.
    Sinä saat päättää.
    Ei kun sinä.`),
};
