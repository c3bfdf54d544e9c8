import type { FromWorker, Input, Progress, ToWorker } from "../worker/protocol";
import { loadCore, startWorker } from "./assets";
import type { Args, Op, Result } from "./requests";

export interface CallOptions {
  files?: Input[];
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** The request was cancelled, which is nothing to tell the user. */
export class Cancelled extends Error {}

/** The worker died or was replaced before it answered. */
export class Lost extends Error {}

interface Waiting {
  resolve: (result: unknown) => void;
  reject: (error: Error) => void;
  onProgress?: (progress: Progress) => void;
}

/** A binary has several large sections to inflate at once, while the core waits. */
const inflaterCount = 2;

/** One life of the core, with the workers that inflate for it. */
export class Connection {
  readonly ready: Promise<void>;
  private readonly workers: Worker[];
  private readonly waiting = new Map<number, Waiting>();
  private lastId = 0;
  private ended?: Lost;

  constructor(private readonly onDeath: (reason: string) => void) {
    this.workers = Array.from({ length: 1 + inflaterCount }, () => startWorker());
    const [core, ...helpers] = this.workers;
    const inflaters = helpers.map((helper) => {
      const { port1, port2 } = new MessageChannel();
      helper.postMessage({ type: "inflater", port: port1 } satisfies ToWorker, [port1]);
      return port2;
    });
    for (const worker of this.workers) {
      worker.onerror = (event) => {
        event.preventDefault();
        this.die(event.message ?? "its script did not load");
      };
    }
    core.onmessage = ({ data }: MessageEvent<FromWorker>) => this.receive(data);
    // Starting is request 0, so that a death rejects it like any other.
    this.ready = new Promise((resolve, reject) => this.waiting.set(0, { resolve: () => resolve(), reject }));
    loadCore().then(
      (module) => core.postMessage({ type: "core", module, inflaters } satisfies ToWorker, inflaters),
      (error: Error) => this.die(error.message),
    );
  }

  async call<K extends Op>(op: K, args: Args<K>, options: CallOptions = {}): Promise<Result<K>> {
    const { files = [], signal, onProgress } = options;
    if (this.waiting.has(0)) await this.ready;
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
  end(reason: string): void {
    this.ended ??= new Lost(reason);
    for (const worker of this.workers) worker.terminate();
    for (const { reject } of this.waiting.values()) reject(this.ended);
    this.waiting.clear();
  }

  private die(reason: string): void {
    if (this.ended) return;
    this.end(reason);
    this.onDeath(reason);
  }

  private send(message: ToWorker): void {
    this.workers[0].postMessage(message);
  }

  private receive(message: FromWorker): void {
    if (message.type === "died") {
      this.die(message.reason);
      return;
    }
    const id = message.type === "ready" ? 0 : message.id;
    const waiting = this.waiting.get(id);
    if (message.type === "progress") {
      waiting?.onProgress?.(message.progress);
      return;
    }
    this.waiting.delete(id);
    if (message.type === "ready") waiting?.resolve(null);
    else if (message.type === "error")
      waiting?.reject(message.cancelled ? new Cancelled() : new Error(message.message));
    else {
      const result: unknown = JSON.parse(message.json);
      waiting?.resolve(Object.keys(message.columns).length ? { ...(result as object), ...message.columns } : result);
    }
  }
}
