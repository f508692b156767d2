import { Observable, useObservable } from "./observable.ts";

const KEY = "watchbill-drafts";

function restore(): Record<string, string> {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
  } catch {
    return {};
  }
}

/** Half-typed text, by what it is for. It lives apart from its box, so no update, change of tab or reload loses it. */
export const drafts = new Observable<Readonly<Record<string, string>>>(restore());

/** An undefined text forgets the draft. */
export function setDraft(name: string, text: string | undefined): void {
  const { [name]: _before, ...others } = drafts.value;
  drafts.set(text === undefined ? others : { ...others, [name]: text });
  try {
    sessionStorage.setItem(KEY, JSON.stringify(drafts.value));
  } catch {
    // Storage is full or switched off. The draft then lasts until a reload.
  }
}

/** Forgets a draft that has been sent, unless more was typed while it was on its way. */
export function clearSent(name: string, sent: string): void {
  if (drafts.value[name] === sent) setDraft(name, undefined);
}

export const useDraft = (name: string): string | undefined => useObservable(drafts)[name];

export const forgetDrafts = (): void => sessionStorage.removeItem(KEY);
