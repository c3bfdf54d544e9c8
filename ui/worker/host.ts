// What the Go core calls. wasm/*.go is the other half.
import type { Column, FromWorker, Input, ToWorker } from "./protocol";
import { type ByteStream, type Callback, FetchStream, Inflaters, readBlob } from "./streams";

const columnTypes = { Uint8Array, Uint32Array, Float32Array, Float64Array };

interface RawColumn {
  name: string;
  type: keyof typeof columnTypes;
  bytes: Uint8Array<ArrayBuffer>;
}

interface Host {
  listen(receive: (id: number, op: string, args: string, files: Input[]) => void, cancel: (id: number) => void): void;
  reply(id: number, json: Uint8Array, columns: RawColumn[]): void;
  fail(id: number, message: string, cancelled: boolean): void;
  progress(id: number, stage: string, done: number, total: number, resume: Callback<null>): void;
  read(blob: Blob, offset: number, length: number): Uint8Array;
  join(parts: BlobPart[]): Blob;
  inflate(blob: Blob, offset: number, length: number, format: CompressionFormat): ByteStream;
  fetch(method: string, url: string, body: Uint8Array<ArrayBuffer> | null): FetchStream;
}

/** Each report repaints the page, which takes a core from the work where there is no GPU. */
const reportInterval = 200;

export function post(message: FromWorker, transfer: Transferable[] = []): void {
  self.postMessage(message, { transfer });
}

export function createHost(ports: MessagePort[]): Host {
  const inflaters = new Inflaters(ports);
  // A message to oneself lets waiting ones in, without the 4 ms that nested timers cost.
  const pause = new MessageChannel();
  let reportedAt = 0;
  const paused: Callback<null>[] = [];
  pause.port1.onmessage = (): void => paused.shift()?.(null);

  return {
    listen(receive, cancel) {
      self.onmessage = ({ data }: MessageEvent<ToWorker>): void => {
        if (data.type === "request") receive(data.id, data.op, data.args, data.files);
        if (data.type === "cancel") cancel(data.id);
      };
      post({ type: "ready" });
    },
    reply(id, json, raw) {
      const columns: Record<string, Column> = {};
      for (const { name, type, bytes } of raw) columns[name] = new columnTypes[type](bytes.buffer);
      const buffers = raw.map((column) => column.bytes.buffer);
      post({ type: "result", id, json: new TextDecoder().decode(json), columns }, buffers);
    },
    fail: (id, message, cancelled) => post({ type: "error", id, message, cancelled }),
    progress(id, stage, done, total, resume) {
      if (performance.now() - reportedAt >= reportInterval) {
        post({ type: "progress", id, progress: { stage, done, total } });
        reportedAt = performance.now();
      }
      paused.push(resume);
      pause.port2.postMessage(null);
    },
    read: readBlob,
    join: (parts) => new Blob(parts),
    inflate: (blob, offset, length, format) => inflaters.open(blob.slice(offset, offset + length), format),
    fetch: (method, url, body) => new FetchStream(method, url, body),
  };
}
