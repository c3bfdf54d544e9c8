// What the page tells the user in passing: alerts, and short confirmations.
import { signal } from "@preact/signals";
import { Cancelled, CouldNotStart, Lost } from "../core/connection";

export interface Problem {
  message: string;
  /** These repeat what failed, where that could help. */
  retries: (() => void)[];
}

export const errors = signal<Problem[]>([]);

/** A short confirmation, such as "Copied". */
export const notice = signal("");

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows an alert, which marks trueflame:error. Cancellations and the worker's death, told elsewhere, are left out. */
export function showError(error: unknown, retry?: () => void): void {
  if (error instanceof Cancelled || error instanceof Lost) return;
  const message = messageOf(error);
  // Several drops can fail for one reason, and each is to be tried again.
  const earlier = errors.value.find((other) => other.message === message)?.retries ?? [];
  const retries = retry ? [...earlier, retry] : earlier;
  errors.value = [...errors.value.filter((other) => other.message !== message), { message, retries }];
}

export function dismissErrors(): void {
  errors.value = [];
}

/** For the start of something new. What is still waiting to be tried again stays. */
export function clearErrors(): void {
  errors.value = errors.value.filter((problem) => problem.retries.length);
}

export function tryAgain(): void {
  const retries = errors.value.flatMap((problem) => problem.retries);
  dismissErrors();
  for (const retry of retries) retry();
}

/** Does what the user asked for, and shows any failure. If the core could not start, the alert offers to try again. */
export async function attempt(action: () => Promise<unknown>): Promise<void> {
  try {
    await action();
  } catch (error) {
    showError(error, error instanceof CouldNotStart ? () => void attempt(action) : undefined);
  }
}

const noticeTime = 2500;
let noticeTimer: number | undefined;

export function showNotice(text: string): void {
  notice.value = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => {
    notice.value = "";
  }, noticeTime);
}

export async function copyText(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    showNotice("Copied");
  } catch {
    showNotice("The browser did not allow copying");
  }
}
