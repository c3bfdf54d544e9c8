// The messages between the page and its workers.

/** A file on its way to the core. Its name may hold a folder path. */
export interface Input {
  name: string;
  blob: Blob;
  /** A file found in a folder is passed over quietly if it is of no use. */
  inFolder?: boolean;
}

export interface Progress {
  stage: string;
  done: number;
  /** 0 where it is unknown. */
  total: number;
}

export type Column = Uint8Array | Uint32Array | Float32Array | Float64Array;

/** The first message makes a worker the core or one of its inflaters. */
export type ToWorker =
  | { type: "core"; module: WebAssembly.Module; inflaters: MessagePort[] }
  | { type: "inflater"; port: MessagePort }
  | { type: "request"; id: number; op: string; args: string; files: Input[] }
  | { type: "cancel"; id: number };

export type FromWorker =
  | { type: "ready" }
  | { type: "progress"; id: number; progress: Progress }
  | { type: "result"; id: number; json: string; columns: Record<string, Column> }
  | { type: "error"; id: number; message: string; cancelled: boolean }
  | { type: "died"; reason: string };

export type ToInflater =
  | { type: "open"; id: number; blob: Blob; format: CompressionFormat }
  | { type: "taken"; id: number; chunk: Uint8Array<ArrayBuffer> }
  | { type: "close"; id: number };

/** A null chunk ends the stream. */
export type FromInflater = { id: number; chunk: Uint8Array<ArrayBuffer> | null } | { id: number; failure: string };
