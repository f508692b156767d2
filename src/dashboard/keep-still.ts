/**
 * Keeps whatever is under a hand (the pointer, a finger or the keyboard's focus) at its place on the screen. It wraps
 * every render, so no screen has to ask for it.
 */
import { options } from "preact";
import { type Point, watchControls } from "./presses.ts";

const HOLDABLE = "button, a[href], input, select, textarea, summary, .incident, .row, .gap";
/** One of these that is removed under a hand leaves a gap of its size. */
const LEAVES_GAP = "article, li, .incident, .row, .panel";
const FINGER_STAYS_MS = 5000;
const RELEASE_AFTER_MS = 1000;

let pointer: (Point & { until: number }) | undefined;
let lastUsed: "pointer" | "focus" | undefined;
/** At another address the whole screen is new, and nothing is held. */
let address = "";
let heldAt = 0;
/** Each gap, with when a hand was last in its panel. */
const gaps = new Map<HTMLElement, number>();
/** The elements that were given a margin, since the page could not scroll far enough. */
const padded = new Set<HTMLElement>();

const currentPointer = (): Point | undefined => (pointer && performance.now() < pointer.until ? pointer : undefined);

function findHeld(): Element | undefined {
  if (!lastUsed || address !== location.href) return undefined;
  const point = currentPointer();
  const pointed = point && document.elementFromPoint(point.x, point.y)?.closest(HOLDABLE);
  const focus = document.querySelector(":focus-visible")?.closest(HOLDABLE);
  const box = focus?.getBoundingClientRect();
  const focused = box && box.bottom > 0 && box.top < innerHeight ? focus : undefined;
  return (lastUsed === "pointer" ? (pointed ?? focused) : (focused ?? pointed)) ?? undefined;
}

const ancestryOf = (element: Element | null | undefined): Element[] =>
  element ? [element, ...ancestryOf(element.parentElement)] : [];

function addMargin(element: HTMLElement | null, side: "marginTop" | "marginBottom", pixels: number): void {
  if (!element) return;
  element.style[side] = `${Number.parseFloat(getComputedStyle(element)[side]) + pixels}px`;
  padded.add(element);
}

/** Scrolls until the element is at `top` again, and makes room to do so where there is none. */
function moveBack(element: Element, top: number): void {
  const drift = (): number => Math.round(element.getBoundingClientRect().top - top);
  if (drift() === 0 || element.closest(".outcomes")) return;
  const drawer = element.closest("dialog");
  const page = drawer ?? document.documentElement;
  for (const each of ancestryOf(element)) {
    if (each === page) break;
    if (getComputedStyle(each).overflowY === "auto") each.scrollBy(0, drift());
  }
  page.scrollBy(0, drift());
  const content = drawer ? drawer.querySelector<HTMLElement>(":scope > header") : document.querySelector("main");
  if (drift() < 0) addMargin(content, "marginTop", -drift());
  if (drift() > 0) {
    const end = drawer ? drawer.querySelector<HTMLElement>(":scope > :nth-last-child(1 of :not(.outcomes))") : content;
    addMargin(end, "marginBottom", drift() + innerHeight);
    page.scrollBy(0, drift());
  }
}

function placeOf(element: Element) {
  const { parentElement: parent, nextSibling, previousSibling } = element;
  return { element, parent, nextSibling, previousSibling, box: element.getBoundingClientRect() };
}

function leaveGap({ element, parent, nextSibling, previousSibling, box }: ReturnType<typeof placeOf>): HTMLElement {
  const gap = document.createElement(element.matches("li") ? "li" : "div");
  gap.className = "gap";
  gap.tabIndex = -1;
  gap.style.height = `${box.height}px`;
  gap.dataset.name = element.ariaLabel ?? "";
  gap.textContent = element.getAttribute("data-when-gone") ?? `${element.ariaLabel ?? "This"} is no longer listed.`;
  if (nextSibling?.isConnected) nextSibling.before(gap);
  else if (previousSibling?.isConnected) previousSibling.after(gap);
  else parent?.prepend(gap);
  gaps.set(gap, performance.now());
  return gap;
}

/** Removes each gap whose card is back, as after an undo. Gives the card that replaces `held`, if one does. */
function fillGaps(held: Element | undefined): Element | undefined {
  let replacement: Element | undefined;
  for (const gap of gaps.keys()) {
    const card = [...(gap.parentElement?.children ?? [])].find(({ ariaLabel }) => ariaLabel === gap.dataset.name);
    if (!card) continue;
    gap.remove();
    gaps.delete(gap);
    if (gap === held) replacement = card;
  }
  return replacement;
}

function keepStill(change: () => void): void {
  const places = ancestryOf(findHeld()).map(placeOf);
  const focused = document.activeElement;
  const noteChangedControls = watchControls(currentPointer());
  change();
  const [held] = places;
  const returned = fillGaps(held?.element);
  const removed = places.findLast(({ element }) => !element.isConnected);
  const kept = places.find(({ element }) => element.isConnected);
  if (held && returned) moveBack(returned, held.box.top);
  else if (removed?.element.matches(LEAVES_GAP)) {
    const gap = leaveGap(removed);
    // The next Tab goes on from here, and the next Enter does nothing.
    if (focused && !focused.isConnected) gap.focus({ preventScroll: true });
    moveBack(gap, removed.box.top);
  } else if (kept) moveBack(kept.element, kept.box.top);
  noteChangedControls();
}

/** Closes the gaps and takes away the margins that no hand needs any more. */
function release(afterMs: number): void {
  const now = performance.now();
  const held = findHeld();
  if (held) heldAt = now;
  for (const [gap, at] of gaps) {
    if (held && (gap.closest(".panel") ?? gap).contains(held)) gaps.set(gap, now);
    else if (now - at >= afterMs && gaps.delete(gap)) keepStill(() => gap.remove());
  }
  if (held || now - heldAt < afterMs) return;
  for (const element of padded) keepStill(() => element.style.removeProperty("margin"));
  padded.clear();
}

function noteHand(hand: typeof lastUsed): void {
  lastUsed = hand;
  address = location.href;
}

function onPointer({ x, y, pointerType }: PointerEvent): void {
  pointer = { x, y, until: pointerType === "touch" ? performance.now() + FINGER_STAYS_MS : Number.POSITIVE_INFINITY };
  noteHand("pointer");
}

/** A link such as "Show more" asks for the page to change, so the hand lets go until it moves again. */
function onClick({ target }: MouseEvent): void {
  if (target instanceof Element && target.closest("a[href], button.link")) lastUsed = undefined;
}

function onPointerOut({ relatedTarget, pointerType }: PointerEvent): void {
  if (!relatedTarget && pointerType === "mouse") pointer = undefined;
}

export function keepPageStill(): void {
  options.debounceRendering = (render) => queueMicrotask(() => keepStill(render));
  addEventListener("pointermove", onPointer, true);
  addEventListener("pointerdown", onPointer, true);
  addEventListener("pointerout", onPointerOut, true);
  addEventListener("keydown", () => noteHand("focus"), true);
  addEventListener("focusin", ({ target }) => (target as Element).matches(":focus-visible") && noteHand("focus"), true);
  addEventListener("click", onClick, true);
  addEventListener("hashchange", () => release(0));
  setInterval(() => release(RELEASE_AFTER_MS), RELEASE_AFTER_MS / 4);
}
