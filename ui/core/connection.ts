import type { FromWorker, Input, Progress, ToWorker } from "../worker/messages";
import { type CoreKind, startWorker } from "./assets";
import type { Core } from "./cores";
import type { Args, Op, Result } from "./protocol";

export interface CallOptions {
  files?: Input[];
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Keeps it from the first core, whose requests may be made a second time. */
  mustNotRepeat?: boolean;
}

/** The request was cancelled, which is nothing to tell the user. */
export class Cancelled extends Error {}

/** The worker died or was replaced before it answered. */
export class Lost extends Error {}

/** The first core has met something that it has no code for. The whole one can be asked the same. */
export class Outgrown extends Error {}

/** The core never got as far as running, as when its download failed. The next call tries again. */
export class CouldNotStart extends Error {}

interface Waiting {
  resolve: (result: unknown) => void;
  reject: (error: Error) => void;
  onProgress?: (progress: Progress) => void;
}

/** A binary has several large sections to inflate at once, while the core waits. */
const inflaterCount = 2;

const idleInterval = 20;

/** Starting counts as a request, so that a death rejects it like any other. */
const startId = 0;

/** One life of the core, with the workers that inflate for it. */
export class Connection {
  readonly ready: Promise<void>;
  /** Resolves once the worker has been sent its core, or has ended. Requests may follow at once, and wait there. */
  readonly chosen: Promise<void>;
  /** It is set once the core has been sent. */
  kind?: CoreKind;
  /** The core's comes first. */
  private readonly workers: Worker[] = [];
  private readonly waiting = new Map<number, Waiting>();
  private lastId = 0;
  private ended?: Error;

  /** onDeath is told of a core that stops after it has started. */
  constructor(
    toRun: Promise<Core>,
    private readonly onDeath: (reason: string) => void,
  ) {
    const core = this.addWorker();
    core.onmessage = ({ data }: MessageEvent<FromWorker>) => this.receive(data);
    this.ready = new Promise((resolve, reject) => this.waiting.set(startId, { resolve: () => resolve(), reject }));
    const sent = toRun.then(
      (chosen) => this.run(chosen),
      (error: Error) => this.die(error.message),
    );
    this.chosen = Promise.race([this.ready.catch(() => {}), sent]); // each call gives the reason
  }

  private addWorker(): Worker {
    const worker = startWorker("worker");
    worker.onerror = (event) => {
      event.preventDefault();
      this.die(event.message ?? "its script could not be downloaded.");
    };
    this.workers.push(worker);
    return worker;
  }

  private run({ kind, module }: Core): void {
    if (this.ended) return;
    this.kind = kind;
    const [core] = this.workers;
    // The first core has only small files, which it inflates sooner than another worker starts.
    const helpers = kind === "first" ? [core] : Array.from({ length: inflaterCount }, () => this.addWorker());
    const inflaters = helpers.map((helper) => {
      const { port1, port2 } = new MessageChannel();
      helper.postMessage({ type: "inflater", port: port1 } satisfies ToWorker, [port1]);
      return port2;
    });
    core.postMessage({ type: "core", module, inflaters } satisfies ToWorker, inflaters);
  }

  prefetch(url: string): void {
    this.send({ type: "prefetch", url });
  }

  /** Resolves when no request is under way, and whoever made the last has taken in its answer. */
  async idle(): Promise<void> {
    do await new Promise((resolve) => setTimeout(resolve, this.waiting.size ? idleInterval : 0));
    while (this.waiting.size);
  }

  async call<K extends Op>(op: K, args: Args<K>, options: CallOptions = {}): Promise<Result<K>> {
    const { files = [], signal, onProgress } = options;
    if (!this.kind) await this.chosen;
    if (signal?.aborted) throw new Cancelled();
    if (this.ended) throw this.ended;
    const id = ++this.lastId;
    const cancel = (): void => this.send({ type: "cancel", id });
    signal?.addEventListener("abort", cancel);
    this.send({ type: "request", id, op, args: JSON.stringify(args), files });
    try {
      return (await new Promise<unknown>((resolve, reject) =>
        this.waiting.set(id, { resolve, reject, onProgress }),
      )) as Result<K>;
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Stops the workers, which is the only way to get wasm memory back. */
  end(reason: Error): void {
    this.ended ??= reason;
    for (const worker of this.workers) worker.terminate();
    for (const { reject } of this.waiting.values()) reject(this.ended);
    this.waiting.clear();
  }

  private die(reason: string): void {
    if (this.ended) return;
    if (this.waiting.has(startId)) {
      this.end(new CouldNotStart(`trueflame could not start: ${reason}`));
    } else if (this.kind === "first") {
      this.end(new Outgrown(reason));
    } else {
      this.end(new Lost(reason));
      this.onDeath(reason);
    }
  }

  private send(message: ToWorker): void {
    this.workers[0].postMessage(message);
  }

  private receive(message: FromWorker): void {
    switch (message.type) {
      case "died":
        this.die(message.reason);
        break;
      case "ready":
        this.take(startId)?.resolve(null);
        break;
      case "progress":
        this.waiting.get(message.id)?.onProgress?.(message.progress);
        break;
      case "error":
        this.take(message.id)?.reject(message.cancelled ? new Cancelled() : new Error(message.message));
        break;
      case "result":
        this.take(message.id)?.resolve({
          ...JSON.parse(new TextDecoder().decode(message.json)),
          ...message.attachments,
        });
    }
  }

  private take(id: number): Waiting | undefined {
    const waiting = this.waiting.get(id);
    this.waiting.delete(id);
    return waiting;
  }
}
