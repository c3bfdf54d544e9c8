// The core as the page sees it: a worker that can be replaced at any time.
import { computed, type Signal, signal } from "@preact/signals";
import { type CallOptions, Cancelled, Connection, CouldNotStart, Lost, Outgrown } from "./connection";
import { type Core, earliestCore, loadCore } from "./cores";
import { type Args, firstOps, type Op, type Result } from "./protocol";

export type Call = <K extends Op>(op: K, args: Args<K>, options?: CallOptions) => Promise<Result<K>>;

export interface Owner {
  /** Gives a new worker what is open. Every other call waits for it. It must not fail. */
  prepare(call: Call): Promise<void>;
  /** Hears of a core that stopped by itself. Calls fail until `restart`. */
  onDeath(reason: string): void;
}

/** Whether a new worker is being given what is open. */
export const preparing = signal(false);

/** Whether the first core has stopped, and the whole one has yet to take its place. Nothing is answered meanwhile. */
export const stalled = computed(() => outgrown.value > 0);
/** How many requests wait for that. */
const outgrown = signal(0);

/** How many requests have not been answered yet. */
export const unanswered = signal(0);

let owner: Owner;
/** It is undefined after a start that failed. */
let connection: Connection | undefined;
let started: Promise<void>;
let prepared = Promise.resolve();
let everReady = false;
let noteWorkForFirst = (): void => {};

/** Must come before any other call. */
export function ownedBy(by: Owner): void {
  owner = by;
}

/** Starts a worker unless there is one, and waits until it runs. It fails with CouldNotStart. */
export function ensureStarted(): Promise<void> {
  if (!connection) start();
  return started;
}

function coreToStart(): Promise<Core> {
  if (everReady) return loadCore("whole");
  return earliestCore(
    new Promise((resolve) => {
      noteWorkForFirst = resolve;
    }),
  );
}

function start(): Connection {
  const fresh = new Connection(coreToStart(), (reason) => owner.onDeath(reason));
  connection = fresh;
  started = fresh.ready;
  started.then(markReady, (error) => {
    if (error instanceof CouldNotStart && connection === fresh) connection = undefined;
  });
  // Nothing can be open before a core has run.
  if (everReady) {
    preparing.value = true;
    prepared = owner.prepare(fresh.call.bind(fresh)).then(() => {
      if (connection === fresh || !connection) preparing.value = false;
    });
  }
  return fresh;
}

function markReady(): void {
  if (!everReady) performance.mark("trueflame:ready");
  everReady = true;
}

/** Replaces the worker, which stops whatever it does and is the only way to get its memory back. */
export function restart(): void {
  connection?.end(new Lost("the core was restarted"));
  start();
}

/** Has the worker fetch an address while its core is still on the way. A later download takes that reply. */
export function prefetch(url: string): void {
  (connection ?? start()).prefetch(url);
}

function untilAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  const aborted = new Promise<never>((_, reject) => {
    if (signal?.aborted) reject(new Cancelled());
    signal?.addEventListener("abort", () => reject(new Cancelled()));
  });
  return Promise.race([work, aborted]);
}

/** Puts the whole core in the place of the first. Until that has arrived, the first goes on answering. */
async function outgrow(first: Connection): Promise<void> {
  await loadCore("whole");
  await first.idle();
  if (connection === first) restart();
}

const answer: Call = async (op, args, options) => {
  let current = connection ?? start();
  // Unless it must wait, it is sent at once: the core then works while the page renders.
  while (preparing.peek()) {
    await prepared;
    current = connection ?? current;
  }
  const isForFirst = !options?.mustNotRepeat && firstOps.some((first) => first === op);
  if (isForFirst) noteWorkForFirst();
  if (!current.kind) await current.chosen;
  const fromWhole = (): Promise<Result<typeof op>> =>
    untilAborted(outgrow(current), options?.signal).then(() => answer(op, args, options));
  if (current.kind === "first" && !isForFirst) return fromWhole();
  try {
    return await current.call(op, args, options);
  } catch (error) {
    if (!(error instanceof Outgrown)) throw error;
    return counted(outgrown, fromWhole);
  }
};

async function counted<T>(count: Signal<number>, work: () => Promise<T>): Promise<T> {
  count.value = count.peek() + 1;
  try {
    return await work();
  } finally {
    count.value = count.peek() - 1;
  }
}

/** Sends a request. One that changes the workspace goes through `change` of state/workspace.ts instead. */
export const call: Call = (op, args, options) => counted(unanswered, () => answer(op, args, options));
