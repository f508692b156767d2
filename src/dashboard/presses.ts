/** Drops each press that its owner cannot have meant. It listens on the window, so it covers every button and link. */

const PRESSABLE = "button, a[href], summary, [role=button]";
/** Longer than a double click, and about as long as a person needs to notice a change. */
const REACTION_MS = 600;
const MOUSE_SLIP_PX = 6;
const FINGER_SLIP_PX = 24;

export type Point = { readonly x: number; readonly y: number };

/** Where a press is not meant for now: the place of the last press, or of a control that has just changed. */
let unsafePoint: (Point & { at: number }) | undefined;
let unsafeControl: { control: Element; at: number } | undefined;
let displaced: { control: Element; box: DOMRect; at: number }[] = [];
let pressedAt = Number.NEGATIVE_INFINITY;
let isDropping = false;

const controlAt = ({ x, y }: Point): Element | undefined =>
  document.elementFromPoint(x, y)?.closest(PRESSABLE) ?? undefined;

const controlOf = ({ target }: Event): Element | undefined =>
  (target instanceof Element && target.closest(PRESSABLE)) || undefined;

/** What a control does, as far as its owner can tell. Counts and times in its text do not change that. */
const meaningOf = (control: Element | null | undefined): string | undefined =>
  control?.getAttribute("href") ?? control?.getAttribute("aria-label") ?? control?.textContent?.replace(/\d+/g, "");

const isRecent = (at: number, event: Event): boolean => event.timeStamp - at < REACTION_MS;

/** Call it before the page is drawn, and call its result afterwards. It notes the controls that changed under a hand. */
export function watchControls(pointer: Point | undefined): () => void {
  const pointed = pointer && controlAt(pointer);
  const focused = document.activeElement;
  const before = { pointed: meaningOf(pointed), focused: meaningOf(focused?.closest(PRESSABLE)) };
  // A finger cannot be seen on its way, so any control that moves unasked may have been its target.
  const unasked = navigator.maxTouchPoints > 0 && performance.now() - pressedAt > 3 * REACTION_MS;
  const controls = unasked ? [...document.querySelectorAll(PRESSABLE)] : [];
  const boxes = controls.map((control) => ({ control, box: control.getBoundingClientRect() }));
  return () => {
    const at = performance.now();
    const now = pointer && controlAt(pointer);
    if (now && (now !== pointed || meaningOf(now) !== before.pointed)) unsafePoint = { ...pointer, at };
    if (focused && meaningOf(focused.closest(PRESSABLE)) !== before.focused) unsafeControl = { control: focused, at };
    const moved = boxes.filter(({ control, box }) => Math.abs(control.getBoundingClientRect().top - box.top) > 1);
    if (moved.length > 0) displaced = moved.map((each) => ({ ...each, at }));
  };
}

function isAtUnsafePoint(event: PointerEvent): boolean {
  if (!unsafePoint || !isRecent(unsafePoint.at, event)) return false;
  const slip = event.pointerType === "touch" ? FINGER_SLIP_PX : MOUSE_SLIP_PX;
  return Math.hypot(event.x - unsafePoint.x, event.y - unsafePoint.y) <= slip;
}

function missesItsTarget(event: PointerEvent): boolean {
  const { x, y, pointerType } = event;
  const isInside = (box: DOMRect): boolean => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  const wasAnother = ({ control, box, at }: (typeof displaced)[number]): boolean =>
    isRecent(at, event) && isInside(box) && control !== controlOf(event);
  return pointerType === "touch" && displaced.some(wasAnother);
}

function drop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onClick(event: MouseEvent): void {
  const control = controlOf(event);
  if (!control) return;
  const at = event.timeStamp;
  // A click that comes from the keyboard has no count.
  if (event.detail === 0) {
    if (unsafeControl?.control === control && isRecent(unsafeControl.at, event)) drop(event);
    unsafeControl = { control, at };
  } else {
    if (isDropping || event.detail > 1) drop(event);
    unsafePoint = { x: event.x, y: event.y, at };
  }
  pressedAt = at;
}

/** After anything else has been typed or chosen, the next press is a new one. */
function forgetLastPress(): void {
  unsafePoint = undefined;
  unsafeControl = undefined;
}

function onKeyDown(event: KeyboardEvent): void {
  const { key, repeat, ctrlKey, metaKey, target } = event;
  isDropping = false;
  const types = target instanceof HTMLTextAreaElement && !ctrlKey && !metaKey;
  if (repeat && key === "Enter" && !types) drop(event);
  else if (key !== "Enter" && key !== " ") forgetLastPress();
}

export function guardPresses(): void {
  const onPointerDown = (event: PointerEvent): void => {
    isDropping = isAtUnsafePoint(event) || missesItsTarget(event);
  };
  addEventListener("pointerdown", onPointerDown, true);
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKeyDown, true);
  addEventListener("input", forgetLastPress, true);
  // The second half of a double click would close the drawer that the first half opened.
  addEventListener("cancel", (event) => isDropping && drop(event), true);
}
