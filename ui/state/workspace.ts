// What is open, and the only way to change it.
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { call, journal, restart, restarts } from "../core/client";
import { Cancelled, Lost } from "../core/connection";
import type { Report } from "../core/report";
import type { Args, Op, Result, Synced } from "../core/requests";
import type { Input, Progress } from "../worker/protocol";
import { showError } from "./errors";

export const report = signal<Report | null>(null);
export const profiles = computed(() => report.value?.profiles ?? []);
export const files = computed(() => report.value?.files ?? []);

/** For each of the report's findings, the pattern of a filter for its stacks, or "". */
export const findingKeys = signal<string[]>([]);

/** Grows whenever a query could give another answer. */
export const revision = signal(0);

/** Changes that have been asked for, and those that have ended in any way. */
export const changesBegun = signal(0);
export const changesEnded = signal(0);

export interface Activity {
  label: string;
  progress?: Progress;
  cancel: () => void;
}

/** The long work in hand, shown with its progress and a Cancel button. */
export const activity = signal<Activity | null>(null);

function adopt(synced: Synced): void {
  batch(() => {
    report.value = synced.report;
    findingKeys.value = synced.findingKeys;
    if (synced.changed) revision.value++;
  });
}

export interface ChangeOptions<K extends Op> {
  files?: Input[];
  label?: string;
  /** Runs in one batch with the new report, so that a view which it sets is drawn first. */
  apply?: (result: Result<K>, renamed: boolean) => void;
}

/** How long cancelled work may go on before its worker is replaced. */
const cancelGrace = 2000;
let queue: Promise<unknown> = Promise.resolve();

/**
 * Sends a request that changes the workspace, after those before it, and updates the report.
 * It is repeated if the worker is replaced, so it must give the same result from the same files.
 */
export function change<K extends Op>(op: K, args: Args<K>, options: ChangeOptions<K> = {}): Promise<Result<K>> {
  changesBegun.value++;
  audit?.abort.abort();
  audit = undefined;
  const result = queue.then(() => runChange(op, args, options));
  queue = result.catch(() => {});
  return result;
}

async function runChange<K extends Op>(op: K, args: Args<K>, options: ChangeOptions<K>): Promise<Result<K>> {
  const { files = [], label = "Working", apply } = options;
  const abort = new AbortController();
  let deadline: number | undefined;
  const cancel = (): void => {
    abort.abort();
    deadline ??= setTimeout(restart, cancelGrace);
  };
  const onProgress = (progress?: Progress): void => {
    activity.value = { label, progress, cancel };
  };
  onProgress();
  let halfDone = false;
  try {
    const result = await call(op, args, { files, signal: abort.signal, onProgress });
    halfDone = true;
    const synced = await call("sync", { audit: false }, { signal: abort.signal, onProgress });
    if (abort.signal.aborted) throw new Cancelled();
    batch(() => {
      journal.value = [...journal.value, { op, args, files }];
      adopt(synced);
      apply?.(result, synced.changed);
    });
    return result;
  } catch (error) {
    // The workspace cannot give a file back, but a new worker never hears of it.
    if (halfDone && !(error instanceof Lost)) restart();
    throw error;
  } finally {
    clearTimeout(deadline);
    batch(() => {
      activity.value = null;
      changesEnded.value++;
    });
  }
}

/** Resolves once every change asked for so far, and any that those lead to, has ended. */
export async function settled(): Promise<void> {
  for (let awaited: Promise<unknown> | undefined; awaited !== queue; await awaited) awaited = queue;
}

export const auditFailed = signal(false);

let audit: { abort: AbortController; done: Promise<void> } | undefined;

/** Audits the workspace, unless that has been done since it last changed, and returns the full report. */
export async function audited(): Promise<Report> {
  for (;;) {
    await settled();
    if (!audit) {
      const abort = new AbortController();
      auditFailed.value = false;
      audit = { abort, done: call("sync", { audit: true }, { signal: abort.signal }).then(adopt) };
    }
    const mine = audit;
    try {
      await mine.done;
    } catch (error) {
      if (audit === mine) {
        auditFailed.value = true;
        throw error;
      }
    }
    if (audit === mine && report.value) return report.value;
  }
}

effect(() => {
  if (!restarts.value) return;
  audit = undefined;
  untracked(() => {
    revision.value++;
    // An audit that the old worker did not survive would end this one too.
    if (!auditFailed.value) audited().catch(showError);
  });
});
