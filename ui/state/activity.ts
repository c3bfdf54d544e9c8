// The long work in hand, which the page shows with its progress and a Cancel button.
import { signal } from "@preact/signals";
import { call } from "../core/client";
import type { CallOptions } from "../core/connection";
import type { Args, Op, Result } from "../core/protocol";
import type { Progress } from "../worker/messages";

export interface Activity {
  label: string;
  progress?: Progress;
  cancel: () => void;
}

export const activity = signal<Activity | null>(null);

export interface VisibleOptions<K extends Op> extends Pick<CallOptions, "files" | "mustNotRepeat"> {
  onCancel?: () => void;
  /** Runs before the activity ends, so that the page goes straight from the one to the result. */
  onResult?: (result: Result<K>) => void;
}

/** Sends a request, and shows it as the activity until it ends. */
export async function callVisibly<K extends Op>(
  label: string,
  op: K,
  args: Args<K>,
  { onCancel, onResult, ...options }: VisibleOptions<K> = {},
): Promise<Result<K>> {
  const abort = new AbortController();
  const cancel = (): void => {
    abort.abort();
    onCancel?.();
  };
  const onProgress = (progress?: Progress): void => {
    activity.value = { label, progress, cancel };
  };
  onProgress();
  try {
    const result = await call(op, args, { ...options, signal: abort.signal, onProgress });
    onResult?.(result);
    return result;
  } finally {
    if (activity.peek()?.cancel === cancel) activity.value = null;
  }
}
