// Runs a core in Node.js, with a stand-in for ui/worker/host.ts. Its clock and its
// random numbers are made up, so that the same source always gives the same first core.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import vm from "node:vm";
import zlib from "node:zlib";

const goRoot = execFileSync("go", ["env", "GOROOT"]).toString().trim();
vm.runInThisContext(fs.readFileSync(`${goRoot}/lib/wasm/wasm_exec.js`, "utf8"));

/** In milliseconds. It is long enough for the core to say that it is waiting. */
const serverDelay = 500;

/** @typedef {{ size: number, bytes: Buffer, slice: (from: number, to: number) => Blob }} Blob */
/** @typedef {(op: string, args: object, files?: object[], isCancelled?: boolean) => Promise<{ files: object[], url?: string }>} Call */

/** @type {(bytes: Buffer) => Blob} */
export const blobOf = (bytes) => ({ size: bytes.length, bytes, slice: (from, to) => blobOf(bytes.subarray(from, to)) });

/** @type {(bytes: Buffer) => object} It gives its bytes in several chunks, as a browser's does. */
function streamOf(bytes) {
  const chunkSize = 20_000;
  let at = -chunkSize;
  return {
    next(callback) {
      at += chunkSize;
      setImmediate(callback, at < bytes.length ? bytes.subarray(at, at + chunkSize) : null);
    },
    close() {},
  };
}

/** @type {(go: object) => (milliseconds: number) => void} Each look at Go's clock moves that on a little. So does the function returned. */
function fixTime(go) {
  let nanoseconds = 0n;
  Object.assign(go.importObject.gojs, {
    "runtime.nanotime1"(sp) {
      nanoseconds += 2_000_000n;
      go.mem.setBigInt64(sp + 8, nanoseconds, true);
    },
    "runtime.walltime": (sp) => new Uint8Array(go.mem.buffer, sp + 8, 12).fill(1, 0, 4).fill(0, 4),
    "runtime.scheduleTimeoutEvent": (sp) => go.mem.setInt32(sp + 16, 1, true),
    "runtime.clearTimeoutEvent"() {},
    "runtime.getRandomData"(sp) {
      const [address, length] = [8, 16].map((offset) => Number(go.mem.getBigInt64(sp + offset, true)));
      new Uint8Array(go.mem.buffer, address, length).fill(7);
    },
  });
  return (milliseconds) => {
    nanoseconds += BigInt(milliseconds) * 1_000_000n;
    go._resume(); // as a timer would
  };
}

/**
 * @param {WebAssembly.Module} core
 * @param {(imports: Record<string, (sp: number) => void>, memory: () => Buffer) => void} [watch] May replace Go's imports.
 */
export async function instantiate(core, watch) {
  const go = new Go();
  const wait = fixTime(go);
  watch?.(go.importObject.gojs, () => Buffer.from(go.mem.buffer));
  return { go, wait, instance: await WebAssembly.instantiate(core, go.importObject) };
}

/**
 * @type {(core: WebAssembly.Module) => Promise<{ call: Call, memory: WebAssembly.Memory, answers: string[] }>}
 * A fetch reads the file at an address's path. `answers` gathers a hash of the reply to each call that was not cancelled.
 */
export async function startCore(core) {
  let receive, cancel, resolve, reject, noteAnswer;
  const answers = [];
  const part = (blob, offset, length) => blob.bytes.subarray(offset, offset + length);
  globalThis.trueflameHost = {
    listen(...listeners) {
      [receive, cancel] = listeners;
    },
    reply(_, json, attachments) {
      const hash = createHash("sha256").update(json);
      for (const attachment of attachments) hash.update(attachment.bytes ?? "");
      noteAnswer(hash.digest("hex"));
      const files = attachments.flatMap((attachment) => attachment.files ?? []);
      setImmediate(resolve, { ...JSON.parse(Buffer.from(json).toString()), files });
    },
    fail: (_, message) => setImmediate(reject, new Error(message)),
    progress: (...args) => setImmediate(args.at(-1), null),
    read: part,
    join: (parts) => blobOf(Buffer.concat(parts.map((each) => each.bytes ?? each))),
    inflate: (source) => streamOf(zlib.unzipSync(source.bytes ?? source)),
    scan: (blob, offset, length) => streamOf(part(blob, offset, length)),
    fetch(_, url) {
      const bytes = fs.readFileSync(`.${new URL(url).pathname}`);
      const head = (callback) => {
        setImmediate(wait, serverDelay);
        setImmediate(callback, { status: 200, length: bytes.length });
      };
      return { ...streamOf(bytes), head };
    },
  };
  const { go, wait, instance } = await instantiate(core);
  void go.run(instance).then(() => reject(new Error("the core stopped")));
  const call = (op, args, files = [], isCancelled = false) =>
    new Promise((...settle) => {
      [resolve, reject] = settle;
      noteAnswer = (hash) => isCancelled || answers.push(`${op} ${hash}`);
      receive(1, op, JSON.stringify(args), files);
      if (isCancelled) cancel(1);
    });
  return { call, memory: instance.exports.mem, answers };
}
