// A session is one workspace through time. Adding or removing files changes it. A link, an example,
// a recent entry and the logo each go to another, and Back returns to the one before.
import { batch, signal } from "@preact/signals";
import { restart } from "../core/client";
import type { View } from "../core/protocol";
import { attempt, clearErrors } from "./errors";
import { writeEntry } from "./fragment";
import { offer } from "./profiles";
import { flushView, fragmentOf, showView } from "./view";
import { change, nothingOpen, type Snapshot, snapshot } from "./workspace";

export interface Session {
  id: string;
  /** The parameters of the address that opened it, and the description that they led to. */
  source?: { params: string; description: string };
}

export const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const session = signal<Session>({ id: newKey() });

/** The address's parameters for as long as they tell all that is open, and then "". */
export function currentSource(): string {
  const { source } = session.value;
  return source?.description === snapshot.value.description ? source.params : "";
}

/** The sessions that this tab has left, for Back and Forward. They hold no file's bytes, only handles. */
const left = new Map<string, { session: Session; snapshot: Snapshot }>();
const maxLeft = 20;

export const leftSession = (id: string): { session: Session; snapshot: Snapshot } | undefined => left.get(id);

/**
 * Makes what a change has just opened another session. It belongs in that change's `apply`.
 * `before` is what the session that is being left had open.
 */
export function enterSession(next: Session, view: View, before: Snapshot): void {
  left.delete(next.id);
  left.set(session.value.id, { session: session.value, snapshot: before });
  for (const id of [...left.keys()].slice(0, -maxLeft)) left.delete(id);
  batch(() => {
    session.value = next;
    offer.value = null;
    showView(view);
  });
}

/** enterSession as a new step of the history. */
export function stepIntoSession(id: string, view: View, before: Snapshot): void {
  flushView();
  writeEntry(fragmentOf(view), id, "push");
  enterSession({ id }, view, before);
}

/** Closes everything. Back brings it all back. */
export function goToStart(): Promise<void> {
  clearErrors();
  return attempt(() => closeAll((before) => before.description && stepIntoSession(newKey(), {}, before)));
}

/** Empties the workspace. `enter` must then enter another session. */
export async function closeAll(enter: (before: Snapshot) => void): Promise<void> {
  await change("restore", () => ({ description: nothingOpen.description }), {
    label: "Closing",
    apply(_, before) {
      enter(before);
      if (before.description) restart(); // to give the memory back
    },
  });
}
