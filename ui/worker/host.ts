// What the Go core calls. wasm/*.go is the other half.
import type { Attachment, Compressed, FromWorker, Input, NamedBlob, ToWorker } from "./messages";
import { type ByteStream, type Callback, FetchStream, Inflaters, readBlob } from "./streams";

const arrayTypes = { Uint8Array, Uint32Array, Float32Array, Float64Array };

/** An attachment as Go hands it over: the bytes of a typed array, or some files. */
type RawAttachment =
  | { name: string; type: keyof typeof arrayTypes; bytes: Uint8Array<ArrayBuffer> }
  | { name: string; files: NamedBlob[] };

interface Host {
  listen(receive: (id: number, op: string, args: string, files: Input[]) => void, cancel: (id: number) => void): void;
  reply(id: number, json: Uint8Array<ArrayBuffer>, attachments: RawAttachment[]): void;
  fail(id: number, message: string, cancelled: boolean): void;
  progress(id: number, stage: string, done: number, total: number, resume: Callback<null>): void;
  read(blob: Blob, offset: number, length: number): Uint8Array;
  join(parts: BlobPart[]): Blob;
  inflate(source: Compressed, format: CompressionFormat): ByteStream;
  scan(blob: Blob, offset: number, length: number): ByteStream;
  fetch(method: string, url: string, body: Uint8Array<ArrayBuffer> | null): FetchStream;
}

/** Each report repaints the page, which takes a core from the work where there is no GPU. */
const reportInterval = 200;

export function post(message: FromWorker, transfer: Transferable[] = []): void {
  self.postMessage(message, { transfer });
}

/** By address. Each is taken once. */
const prefetched = new Map<string, FetchStream>();

/** Does nothing once the core runs, since that then gets the messages. */
export function prefetch(url: string): void {
  if (!prefetched.has(url)) prefetched.set(url, new FetchStream("GET", url, null));
}

function startFetch(method: string, url: string, body: Uint8Array<ArrayBuffer> | null): FetchStream {
  const begun = method === "GET" ? prefetched.get(url) : undefined;
  prefetched.delete(url);
  return begun ?? new FetchStream(method, url, body);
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
      const attachments: Record<string, Attachment> = {};
      const buffers = [json.buffer];
      for (const attachment of raw) {
        if ("files" in attachment) {
          attachments[attachment.name] = attachment.files;
        } else {
          attachments[attachment.name] = new arrayTypes[attachment.type](attachment.bytes.buffer);
          buffers.push(attachment.bytes.buffer);
        }
      }
      post({ type: "result", id, json, attachments }, buffers);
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
    inflate: (source, format) => inflaters.open({ source, format }),
    scan: (blob, offset, length) => inflaters.open({ source: blob.slice(offset, offset + length) }),
    fetch: startFetch,
  };
}
