// The core as the page sees it: a worker that can be replaced at any time, because
// the page keeps a journal of the requests that made its workspace.
import { signal } from "@preact/signals";
import { showError } from "../state/errors";
import type { Input } from "../worker/protocol";
import { type CallOptions, Connection, Lost } from "./connection";
import type { Args, Op, Result } from "./requests";

export interface JournalEntry {
  op: Op;
  args: Args<Op>;
  files: Input[];
}

/** The requests that changed the workspace, oldest first. */
export const journal = signal<JournalEntry[]>([]);

/** Counts the times that a new worker has been given the workspace. */
export const restarts = signal(0);

export const restoring = signal(false);

/** A worker that keeps dying would otherwise be restarted for ever. */
const maxDeathsPerMinute = 3;
let deaths: number[] = [];
let connection: Connection;
let usable = Promise.resolve();

export function connect(): void {
  connection = new Connection(onDeath);
  connection.ready.then(
    () => performance.mark("trueflame:ready"),
    () => {},
  );
}

function onDeath(reason: string): void {
  if (!performance.getEntriesByName("trueflame:ready").length) {
    showError(`trueflame could not start: ${reason}`);
    return;
  }
  deaths = [...deaths.filter((at) => at > performance.now() - 60_000), performance.now()];
  if (deaths.length > maxDeathsPerMinute) {
    showError(`The core keeps stopping (${reason}). Reload the page, and try fewer or smaller files.`);
    return;
  }
  showError(`The core stopped (${reason}). It has been restarted with the files that were open.`);
  restart();
}

/** Replaces the worker with one that has had only the journal's requests. */
export function restart(): void {
  connection.end("the core was restarted");
  const fresh = new Connection(onDeath);
  connection = fresh;
  restoring.value = true;
  usable = (async () => {
    try {
      for (const { op, args, files } of journal.value) await fresh.call(op, args, { files });
      await fresh.call("sync", { audit: false });
      restarts.value++;
    } catch (error) {
      if (!(error instanceof Lost)) showError(error);
    } finally {
      if (connection === fresh) restoring.value = false;
    }
  })();
}

/** Sends a request that leaves the workspace as it is. For any other, use `change`. */
export async function call<K extends Op>(op: K, args: Args<K>, options?: CallOptions): Promise<Result<K>> {
  // Unless it must wait, it is sent at once: the core then works while the page renders.
  for (let awaited: Promise<void> | undefined; restoring.peek() && awaited !== usable; await awaited) awaited = usable;
  return connection.call(op, args, options);
}
