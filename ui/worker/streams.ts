// Streams of bytes as Go reads them: by callback, since safejs has no promises.
import type { FromInflater, Order, ToInflater } from "./messages";

/** Only workers have it, and the DOM's and the workers' typings cannot be loaded together. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

export type Callback<T> = (value: T | null, failure?: string) => void;

export interface ByteStream {
  /** Gives the next chunk, or null at the end. The chunk before it must no longer be used. */
  next(callback: Callback<Uint8Array>): void;
  close(): void;
}

export function readBlob(blob: Blob, offset: number, length: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob.slice(offset, offset + length)));
}

function settle<T>(promise: Promise<T | null>, callback: Callback<T>): void {
  promise.then(
    (value) => callback(value),
    (failure) => callback(null, failure instanceof Error ? failure.message : String(failure)),
  );
}

/** fetch refuses an address that has a user or a password, and its error repeats them. */
function withCredentialsAsHeader(address: string): [string, HeadersInit] {
  // The core writes addresses, so only credentials put an "@" before the path, and all else in them is ASCII.
  const [, scheme, credentials, rest] = /^(\w+:\/\/)([^/?#]*)@(.*)$/s.exec(address) ?? [];
  if (credentials === undefined) return [address, {}];
  const pair = credentials.includes(":") ? credentials : `${credentials}:`;
  const bytes = pair.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return [scheme + rest, { Authorization: `Basic ${btoa(bytes)}` }];
}

export class FetchStream implements ByteStream {
  private readonly abort = new AbortController();
  private readonly response: Promise<Response>;
  private reader?: ReadableStreamDefaultReader<Uint8Array>;

  constructor(method: string, url: string, body: Uint8Array<ArrayBuffer> | null) {
    const [address, headers] = withCredentialsAsHeader(url);
    this.response = fetch(address, { method, headers, body, signal: this.abort.signal, referrerPolicy: "no-referrer" });
  }

  head(callback: Callback<{ status: number; length: number }>): void {
    const head = this.response.then(({ status, headers, body }) => {
      this.reader = body?.getReader();
      return { status, length: Number(headers.get("content-length") ?? -1) };
    });
    settle(head, callback);
  }

  next(callback: Callback<Uint8Array>): void {
    settle(Promise.resolve(this.reader?.read().then(({ value }) => value ?? null) ?? null), callback);
  }

  close(): void {
    this.abort.abort();
  }
}

class InflatedStream implements ByteStream {
  private readonly arrived: FromInflater[] = [];
  private waiting?: Callback<Uint8Array>;
  private lent?: Uint8Array<ArrayBuffer>;

  constructor(
    private readonly id: number,
    private readonly send: (message: ToInflater) => void,
  ) {}

  receive(message: FromInflater): void {
    this.arrived.push(message);
    const waiting = this.waiting;
    this.waiting = undefined;
    if (waiting) this.next(waiting);
  }

  next(callback: Callback<Uint8Array>): void {
    const message = this.arrived[0];
    if (!message) this.waiting = callback;
    else if ("failure" in message) callback(null, message.failure);
    else {
      if (message.chunk) {
        this.arrived.shift();
        if (this.lent) this.send({ type: "taken", id: this.id, chunk: this.lent });
        this.lent = message.chunk;
      }
      callback(message.chunk);
    }
  }

  close(): void {
    if (this.lent) this.send({ type: "taken", id: this.id, chunk: this.lent });
    this.lent = undefined;
    this.send({ type: "close", id: this.id });
    this.arrived.length = 0;
    this.receive({ id: this.id, failure: "the stream is closed" });
  }
}

/** Hands each stream to the inflating worker that has the fewest bytes in hand. */
export class Inflaters {
  private readonly streams = new Map<number, InflatedStream>();
  /** By port, the size of the sources whose streams are open. */
  private readonly loads: number[];
  private lastId = 0;

  constructor(private readonly ports: MessagePort[]) {
    this.loads = ports.map(() => 0);
    for (const port of ports) {
      port.onmessage = ({ data }: MessageEvent<FromInflater>): void => this.streams.get(data.id)?.receive(data);
    }
  }

  open(order: Order): ByteStream {
    const size = order.source instanceof Blob ? order.source.size : order.source.length;
    const id = ++this.lastId;
    const chosen = this.loads.indexOf(Math.min(...this.loads));
    this.loads[chosen] += size;
    const send = (message: ToInflater): void => {
      if (message.type === "close" && this.streams.delete(id)) this.loads[chosen] -= size;
      this.ports[chosen].postMessage(message, message.type === "taken" ? [message.chunk.buffer] : []);
    };
    const stream = new InflatedStream(id, send);
    this.streams.set(id, stream);
    send({ type: "open", id, ...order });
    return stream;
  }
}
