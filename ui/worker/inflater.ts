// Inflates Blobs with the browser's zlib, or just reads them, on another core than the one that decodes them.
import type { Compressed, FromInflater, ToInflater } from "./messages";

const KiB = 1024;
const MiB = 1024 * KiB;
/** How far a stream may run ahead of its reader. This is what keeps a compression bomb small. */
const maxAhead = 24 * MiB;
/** The same for plain reading, which needs less: it is slower than its reader, or else about as fast. */
const maxReadAhead = 8 * MiB;
/** DecompressionStream inflates each write whole, which can make it a thousand times larger. */
const writeSize = 64 * KiB;
/** Reads and chunks start small, so that decoding starts early, and then double. */
const firstSize = 128 * KiB;
const fullSize = 2 * MiB;

interface Job {
  ahead: number;
  closed: boolean;
  wake?: () => void;
}

/** Chunks come back to be filled again. Left to the collector, hundreds of megabytes of them pile up. */
const spare: ArrayBuffer[] = [];

function emptyChunk(size: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array((size === fullSize && spare.pop()) || new ArrayBuffer(size));
}

/** Each part of a Blob is read while the one before is being used. */
async function* partsOf(blob: Blob): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  const read = (at: number, size: number): Promise<ArrayBuffer> => blob.slice(at, at + size).arrayBuffer();
  let next = read(0, firstSize);
  for (let at = 0; at < blob.size; ) {
    const part = new Uint8Array(await next);
    at += part.length;
    next = read(at, Math.min(fullSize, at));
    next.catch(() => {}); // it is never awaited if the stream is closed first
    yield part;
  }
}

async function feed(source: Compressed, writer: WritableStreamDefaultWriter<BufferSource>): Promise<void> {
  try {
    for await (const part of source instanceof Blob ? partsOf(source) : [source]) {
      for (let i = 0; i < part.length; i += writeSize) await writer.write(part.subarray(i, i + writeSize));
    }
    await writer.close();
  } catch (failure) {
    await writer.abort(failure); // the reader reports it
  }
}

type Emit = (chunk: Uint8Array<ArrayBuffer>) => void;

async function waitForReader(job: Job, limit: number): Promise<void> {
  while (job.ahead > limit && !job.closed) await new Promise<void>((wake) => Object.assign(job, { wake }));
}

async function copy(blob: Blob, job: Job, emit: Emit): Promise<void> {
  const reader = blob.stream().getReader({ mode: "byob" });
  for (let left = blob.size; left > 0 && !job.closed; left -= fullSize) {
    let { buffer } = emptyChunk(fullSize);
    const size = Math.min(left, fullSize);
    for (let filled = 0; filled < size; ) {
      const { value, done } = await reader.read(new Uint8Array(buffer, filled, size - filled));
      if (done) throw new Error("the file has become shorter");
      buffer = value.buffer;
      filled += value.length;
    }
    job.ahead += size;
    emit(new Uint8Array(buffer, 0, size));
    await waitForReader(job, maxReadAhead);
  }
  await reader.cancel();
}

async function inflate(source: Compressed, format: CompressionFormat, job: Job, emit: Emit): Promise<void> {
  const { readable, writable } = new DecompressionStream(format);
  const reader = readable.getReader();
  feed(source, writable.getWriter()).catch(() => {});
  let chunk = new Uint8Array(firstSize);
  let filled = 0;
  while (!job.closed) {
    let { value } = await reader.read();
    if (!value) return filled ? emit(chunk.subarray(0, filled)) : undefined;
    while (filled + value.length >= chunk.length) {
      const size = chunk.length;
      chunk.set(value.subarray(0, size - filled), filled);
      value = value.subarray(size - filled);
      job.ahead += size;
      emit(chunk);
      chunk = emptyChunk(Math.min(fullSize, 2 * size));
      filled = 0;
    }
    chunk.set(value, filled);
    filled += value.length;
    await waitForReader(job, maxAhead);
  }
  await reader.cancel();
}

export function serveInflation(port: MessagePort): void {
  const jobs = new Map<number, Job>();
  const send = (message: FromInflater, transfer: Transferable[] = []): void => port.postMessage(message, transfer);
  port.onmessage = ({ data }: MessageEvent<ToInflater>): void => {
    const { id } = data;
    if (data.type === "open") {
      const job: Job = { ahead: 0, closed: false };
      jobs.set(id, job);
      const emit: Emit = (chunk) => send({ id, chunk }, [chunk.buffer]);
      (data.format ? inflate(data.source, data.format, job, emit) : copy(data.source, job, emit))
        .then(
          () => send({ id, chunk: null }),
          (failure) => send({ id, failure: String(failure) }),
        )
        .finally(() => jobs.delete(id));
      return;
    }
    const isWorthKeeping = data.type === "taken" && data.chunk.buffer.byteLength === fullSize;
    if (isWorthKeeping && spare.length * fullSize <= maxReadAhead) spare.push(data.chunk.buffer);
    const job = jobs.get(id);
    if (!job) return;
    if (data.type === "taken") job.ahead -= data.chunk.length;
    else job.closed = true;
    job.wake?.();
  };
}
