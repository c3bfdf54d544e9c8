// Blobs that the core made. A reply carries only JSON and columns, so each Blob is posted just before
// the reply that names it. An object URL would not do: an exported page cannot read its worker's.
import type { Input } from "../worker/protocol";

export interface HandedFile {
  name: string;
  key: number;
}

const arrived = new Map<number, Blob>();

/** Must be called before anything else listens to the worker, which then never sees these messages. */
export function receiveHandedFiles(worker: Worker): void {
  worker.addEventListener("message", (event: MessageEvent<{ type: string; key: number; blob: Blob }>) => {
    if (event.data.type !== "handOver") return;
    event.stopImmediatePropagation();
    arrived.set(event.data.key, event.data.blob);
  });
}

export function takeOver({ name, key }: HandedFile): Input {
  const blob = arrived.get(key) as Blob;
  arrived.delete(key);
  return { name, blob };
}
