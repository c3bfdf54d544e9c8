// The requests of wasm/share.go and wasm/remote.go.
import { call } from "../core/client";
import type { Args, Op, Result } from "../core/requests";
import type { View } from "../core/view";
import { activity } from "../state/workspace";
import type { Input, Progress } from "../worker/protocol";
import type { HandedFile } from "./handover";

/** The parts of a profile that a link may leave out. */
export interface Contents {
  lines: boolean;
  paths: boolean;
  labels: boolean;
}

export interface Folding {
  folded: boolean;
  foldedShare: number;
}

export interface Link extends Folding {
  url: string;
  available: Contents;
  needed: Contents;
  functions: number;
  shortened: boolean;
}

export interface OpenedLink extends Folding {
  profiles: number[];
}

export interface Fetched {
  files: HandedFile[];
  problems: string[];
  unreachable: boolean;
}

export interface LinkData {
  version: string;
  data: string;
  sampleType?: string;
}

/** Addresses are keys, since they are too large for numbers. */
type Names = Record<string, string>;

declare module "../core/requests" {
  interface Requests {
    export: { args: { view: View; format: string; template?: string }; result: HandedFile };
    link: { args: { view: View; options: Partial<Contents> & { site: string; maxLength: number } }; result: Link };
    checkLink: { args: LinkData; result: null };
    openLink: { args: LinkData; result: OpenedLink };
    download: { args: { url: string }; result: Fetched };
    debuginfod: { args: { servers: string }; result: Fetched };
    askNames: { args: { url: string; profiles: number[] }; result: { names?: Names; problem?: string } };
    applyNames: { args: { profiles: number[]; names: Names }; result: null };
  }
}

/** Sends a request that leaves the workspace as it is, and shows its progress with a Cancel button. */
export async function callVisibly<K extends Op>(
  label: string,
  op: K,
  args: Args<K>,
  files?: Input[],
): Promise<Result<K>> {
  const abort = new AbortController();
  const cancel = (): void => abort.abort();
  const onProgress = (progress?: Progress): void => {
    activity.value = { label, progress, cancel };
  };
  onProgress();
  try {
    return await call(op, args, { files, signal: abort.signal, onProgress });
  } finally {
    if (activity.value?.cancel === cancel) activity.value = null;
  }
}
