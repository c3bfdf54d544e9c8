// Keeps the keyboard's place. A browser drops the focus to the body when its element is removed, hidden or disabled,
// and the next Tab or arrow key then starts from nowhere.

/**
 * For an element whose content is replaced, or arrives late, such as a tab panel. It holds the focus meanwhile, and
 * passes it to its first `tabIndex={0}` element as soon as it has one.
 */
export const holdsFocus = { "data-holds-focus": "", tabIndex: -1 };

const holder = "[data-holds-focus]";
/** Text fields are left out: they would swallow the shortcuts, and open a phone's keyboard. */
const controls = 'button:not([tabindex="-1"]), select, summary, [tabindex="0"]';

/** The element that last had the focus, and the ancestors that it had then, innermost first. */
let trail: HTMLElement[] = [];

const canHaveFocus = (element: Element): boolean =>
  element.getClientRects().length > 0 && !element.matches(":disabled");

const isLost = (): boolean => document.activeElement === document.body;

/** Gives the focus to the first element that takes it. One behind a modal dialog does not. */
function focusFirst(elements: Iterable<HTMLElement>): boolean {
  for (const element of elements) {
    element.focus({ preventScroll: true });
    if (element.contains(document.activeElement)) return true;
  }
  return false;
}

function focusWithin(part: HTMLElement): boolean {
  if (part.matches(holder)) return focusFirst([part]);
  return focusFirst(part.querySelectorAll(holder)) || focusFirst(part.querySelectorAll(controls));
}

function mendFocus(): void {
  const [last, ...ancestors] = trail;
  if (!last) return;
  if (document.activeElement === last && last.matches(holder)) {
    focusFirst(last.querySelectorAll('[tabindex="0"]'));
  } else if ((isLost() || document.activeElement === last) && !canHaveFocus(last)) {
    ancestors.some(focusWithin);
  }
}

let frame = 0;

/** Asking whether an element is hidden lays the page out, so that waits for the next frame, which does so anyway. */
function mendAfterChange(): void {
  const [last] = trail;
  cancelAnimationFrame(frame);
  if (last?.isConnected && !last.matches(`${holder}, :disabled`)) frame = requestAnimationFrame(mendFocus);
  else mendFocus();
}

/** For after a key has been pressed on the body, where the focus is when a page opens. */
export function focusSomewhere(): void {
  if (isLost()) focusWithin(document.body);
}

/** From now on, a focus that has lost its element goes to the nearest part of the page that is left. */
export function keepFocus(): void {
  addEventListener("focusin", (event) => {
    trail = event.composedPath().filter((target) => target instanceof HTMLElement);
    queueMicrotask(mendFocus);
  });
  addEventListener("resize", mendFocus);
  const changes = { childList: true, subtree: true, attributeFilter: ["disabled"] };
  new MutationObserver(mendAfterChange).observe(document.body, changes);
}
