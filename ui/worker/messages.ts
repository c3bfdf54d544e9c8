// The envelopes of the messages between the page and its workers. What a request
// and its result hold is declared in Go, and generated into ../core/protocol.ts.

/** A file's bytes, under a name that may hold a folder path. */
export interface NamedBlob {
  name: string;
  blob: Blob;
}

/** A file on its way to the core. */
export interface Input extends NamedBlob {
  /** What the workspace's description knows these bytes by. */
  key: string;
  /** A file found in a folder is passed over quietly if it is not for us. */
  inFolder?: boolean;
}

export interface Progress {
  stage: string;
  done: number;
  /** 0 where it is unknown. */
  total: number;
}

/** A field of a result that travels beside its JSON, without being copied. */
export type Attachment = Uint8Array | Uint32Array | Float32Array | Float64Array | NamedBlob[];

/** The first message makes a worker the core or one of its inflaters. */
export type ToWorker =
  | { type: "core"; module: WebAssembly.Module; inflaters: MessagePort[] }
  | { type: "inflater"; port: MessagePort }
  | { type: "prefetch"; url: string }
  | { type: "request"; id: number; op: string; args: string; files: Input[] }
  | { type: "cancel"; id: number };

export type FromWorker =
  | { type: "ready" }
  | { type: "progress"; id: number; progress: Progress }
  | { type: "result"; id: number; json: Uint8Array; attachments: Record<string, Attachment> }
  | { type: "error"; id: number; message: string; cancelled: boolean }
  | { type: "died"; reason: string };

export type Compressed = Blob | Uint8Array<ArrayBuffer>;

/** Without a format, the bytes come as they are. */
export type Order = { source: Compressed; format: CompressionFormat } | { source: Blob; format?: undefined };

export type ToInflater =
  | ({ type: "open"; id: number } & Order)
  | { type: "taken"; id: number; chunk: Uint8Array<ArrayBuffer> }
  | { type: "close"; id: number };

/** A null chunk ends the stream. */
export type FromInflater = { id: number; chunk: Uint8Array<ArrayBuffer> | null } | { id: number; failure: string };

export interface Point {
  x: number;
  y: number;
}

/** A call graph for the layout worker. `spacing` and each `label` hold options of dagre's. */
export interface ToLayOut {
  spacing: Record<string, number>;
  nodes: { width: number; height: number }[];
  edges: { from: number; to: number; label: object }[];
}

/** The middle of each node, and of each edge's label. */
export interface LaidOut {
  width: number;
  height: number;
  nodes: Point[];
  edges: (Point & { points: Point[] })[];
}
