// A worker: the Go core, or a helper that inflates for it. Go's wasm_exec.js runs before this.
import { createHost, post, prefetch } from "./host";
import { serveInflation } from "./inflater";
import type { ToWorker } from "./messages";

declare class Go {
  importObject: WebAssembly.Imports;
  exit(status: number): void;
  run(instance: WebAssembly.Instance): Promise<void>;
}

/** The stand-in through which wasm_exec.js writes Go's standard error. */
declare const fs: { writeSync(fd: number, bytes: Uint8Array): number };

async function runCore(module: WebAssembly.Module, inflaters: MessagePort[]): Promise<string> {
  let output = "";
  const write = fs.writeSync.bind(fs);
  fs.writeSync = (fd, bytes) => {
    if (output.length < 4096) output += new TextDecoder().decode(bytes);
    return write(fd, bytes);
  };
  Object.assign(globalThis, { trueflameHost: createHost(inflaters) });
  const go = new Go();
  // Nothing is awaited until Go listens, since the next message may be a request.
  const instance = new WebAssembly.Instance(module, go.importObject);
  // The first core ends with a trap where it lacks code, after which run would never settle.
  await new Promise((exited, failed) => {
    go.exit = exited;
    go.run(instance).catch(failed);
  });
  self.onunhandledrejection = (event) => event.preventDefault();
  return /^(?:fatal error|panic): (.*)/m.exec(output)?.[1] ?? "it stopped";
}

self.onmessage = ({ data }: MessageEvent<ToWorker>): void => {
  if (data.type === "inflater") serveInflation(data.port);
  if (data.type === "prefetch") prefetch(data.url);
  if (data.type === "core") {
    runCore(data.module, data.inflaters)
      .catch(String)
      .then((reason) => post({ type: "died", reason }));
  }
};
