import { signal } from "@preact/signals";
import { Cancelled, Lost } from "../core/connection";

export const errors = signal<string[]>([]);

/** A short confirmation, such as "Copied". */
export const notice = signal("");

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows an alert, which marks trueflame:error. Cancellations and the worker's death, told elsewhere, are left out. */
export function showError(error: unknown): void {
  if (error instanceof Cancelled || error instanceof Lost) return;
  const message = messageOf(error);
  errors.value = [...errors.value.filter((other) => other !== message), message];
}

let noticeTimer: number | undefined;

export function showNotice(text: string): void {
  notice.value = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => {
    notice.value = "";
  }, 2500);
}

export function copyText(text: string): void {
  Promise.resolve()
    .then(() => navigator.clipboard.writeText(text))
    .then(
      () => showNotice("Copied"),
      () => showNotice("The browser did not allow copying"),
    );
}
