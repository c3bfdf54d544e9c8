// What is open, and the only way to change it. The core owns the workspace. The page keeps
// its description and the files' bytes, from which any worker can make it again.
import { batch, computed, signal } from "@preact/signals";
import { type Call, call, ensureStarted, ownedBy, restart } from "../core/client";
import { Lost } from "../core/connection";
import type { Args, Inventory, Op, Result, State } from "../core/protocol";
import type { Input } from "../worker/messages";
import { callVisibly } from "./activity";
import { attempt, showError } from "./errors";
import { withStoredCopies } from "./store";

/** A workspace as the page keeps it: for a new worker, in the tab's history, and in the browser's storage. */
export interface Snapshot {
  /** Only the core reads it. It is "" if nothing is open. */
  description: string;
  files: Input[];
}

export const nothingOpen: Snapshot = { description: "", files: [] };
export const snapshot = signal(nothingOpen);

const inventory = signal<Inventory>({ profiles: [], files: [] });
export const profiles = computed(() => inventory.value.profiles);
export const hasProfile = computed(() => profiles.value.length > 0);
export const files = computed(() => inventory.value.files);

/** Grows whenever a query could give another answer. */
export const revision = signal(0);

/** Grows whenever the checks could give another answer. */
export const assessments = signal(0);

/** Changes that have been asked for, and those that have ended in any way. */
export const changesBegun = signal(0);
export const changesEnded = signal(0);
export const changing = computed(() => changesBegun.value !== changesEnded.value);

/** Takes over the core's word on what is open. `given` are the files that the request brought. */
function adopt(state: State, given: Input[] = []): void {
  batch(() => {
    const { description, keys } = state.saved;
    if (description !== snapshot.value.description || given.length) {
      const byKey = new Map([...snapshot.value.files, ...given].map((file) => [file.key, file]));
      snapshot.value = { description, files: keys.flatMap((key) => byKey.get(key) ?? []) };
      inventory.value = state.inventory;
    }
    assessments.value++;
    if (state.changed) revision.value++;
    for (const problem of state.problems) showError(problem);
  });
}

/** The requests whose result says what is open. */
export type Change = { [K in Op]: Result<K> extends State ? K : never }[Op];

export interface ChangeOptions<K extends Change> {
  label: string;
  files?: Input[];
  /** Runs in one batch with the new state, so that nothing is drawn or stored in between. `before` is what was open. */
  apply?: (result: Result<K>, before: Snapshot) => void;
}

/** How long cancelled work may go on before its worker is replaced. */
const cancelGrace = 2000;
let queue: Promise<unknown> = Promise.resolve();

/**
 * Sends a request that changes the workspace, after those before it. It takes effect wholly or not at all.
 * The arguments are made only when its turn comes, so they can depend on what the earlier ones did.
 */
export function change<K extends Change>(op: K, args: () => Args<K>, options: ChangeOptions<K>): Promise<Result<K>> {
  changesBegun.value++;
  forgetAudit();
  const result = queue.then(() => runChange(op, args(), options));
  queue = result.catch(() => {});
  return result;
}

async function runChange<K extends Change>(op: K, args: Args<K>, options: ChangeOptions<K>): Promise<Result<K>> {
  const { label, files, apply } = options;
  let deadline: number | undefined;
  const onCancel = (): void => {
    deadline ??= setTimeout(restart, cancelGrace);
  };
  const onResult = (result: Result<K>): void => {
    const before = snapshot.value;
    batch(() => {
      adopt(result, files);
      apply?.(result, before);
    });
  };
  try {
    return await callVisibly(label, op, args, { files, onCancel, onResult });
  } finally {
    clearTimeout(deadline);
    changesEnded.value++;
  }
}

/** Resolves once every change asked for so far, and any that those lead to, has ended. */
export async function settled(): Promise<void> {
  let awaited: Promise<unknown>;
  do {
    awaited = queue;
    await awaited;
  } while (awaited !== queue);
}

/** Why the last audit failed, if it did. */
const auditFailure = signal<unknown>(undefined);
export const auditFailed = computed(() => auditFailure.value !== undefined);

/** The audit of the workspace as it now is, running or done. */
let audit: { abort: AbortController; done: Promise<void> } | undefined;

function forgetAudit(): void {
  audit?.abort.abort();
  audit = undefined;
}

function startAudit(): NonNullable<typeof audit> {
  const abort = new AbortController();
  auditFailure.value = undefined;
  return { abort, done: call("audit", {}, { signal: abort.signal }).then((state) => adopt(state)) };
}

/** Audits the workspace, unless that has been done since it last changed. A change in between starts it over. */
export async function audited(): Promise<void> {
  for (;;) {
    await settled();
    audit ??= startAudit();
    const mine = audit;
    try {
      await mine.done;
    } catch (error) {
      if (audit === mine) {
        auditFailure.value = error;
        throw error;
      }
    }
    if (audit === mine) return;
  }
}

/** Gives a new worker what is open. */
async function prepare(callWorker: Call): Promise<void> {
  const { description, files } = snapshot.peek();
  if (!description) return;
  try {
    const copies = await withStoredCopies(files);
    adopt(await callWorker("restore", { description }, { files: copies }), copies);
  } catch (error) {
    if (!(error instanceof Lost)) showError(error);
    return;
  }
  // An audit that the old worker did not survive would end this one too.
  if (auditFailure.peek() instanceof Lost) return;
  forgetAudit();
  audited().catch(showError);
}

/** A worker that keeps dying would otherwise be restarted for ever. */
const maxDeathsPerMinute = 3;
let deaths: number[] = [];

function onDeath(reason: string): void {
  const now = performance.now();
  deaths = [...deaths.filter((at) => at > now - 60_000), now];
  if (deaths.length > maxDeathsPerMinute) {
    showError(`The core keeps stopping (${reason}). Reload the page, and try fewer or smaller files.`);
    return;
  }
  showError(`The core stopped (${reason}). It has been restarted with the files that were open.`);
  restart();
}

export function startCore(): void {
  ownedBy({ prepare, onDeath });
  void attempt(ensureStarted);
}
