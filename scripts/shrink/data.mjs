// Joins the data segments of a WebAssembly module into one, in place.
//
//   node scripts/shrink/data.mjs CORE.wasm
//
// Go's linker cuts its data into 100,000 segments to leave out runs of zeros.
// Their headers cost more after gzip than the zeros did: 170 kB of the download.
import fs from "node:fs";

const dataSection = 11;
const [activeSegment, i32Const, end] = [0, 0x41, 0x0b];

const [file] = process.argv.slice(2);
const module = fs.readFileSync(file);
let at = 8; // past the magic number and the version

/** @type {() => number} Reads LEB128. Offsets are signed, but never negative. */
function readNumber() {
  let value = 0;
  for (let scale = 1; ; scale *= 128) {
    const byte = module[at++];
    value += (byte & 127) * scale;
    if (byte < 128) return value;
  }
}

/** @type {(value: number) => number[]} Five bytes of LEB128, which read the same signed or not. */
const number = (value) => [0, 7, 14, 21, 28].map((shift) => ((value >>> shift) & 127) | (shift < 28 ? 128 : 0));

/** @type {() => { offset: number, bytes: Buffer }} */
function readSegment() {
  if (module[at++] !== activeSegment || module[at++] !== i32Const) throw new Error(`unknown kind of segment at ${at}`);
  const offset = readNumber();
  at++;
  const length = readNumber();
  at += length;
  return { offset, bytes: module.subarray(at - length, at) };
}

while (at < module.length) {
  const start = at;
  const id = module[at++];
  const size = readNumber();
  if (id !== dataSection) {
    at += size;
    continue;
  }
  const segments = Array.from({ length: readNumber() }, readSegment);
  const memory = Buffer.alloc(segments.reduce((most, s) => Math.max(most, s.offset + s.bytes.length), 0));
  for (const { offset, bytes } of segments) bytes.copy(memory, offset);
  const head = [1, activeSegment, i32Const, 0, end, ...number(memory.length)];
  const section = Buffer.from([dataSection, ...number(head.length + memory.length), ...head]);
  fs.writeFileSync(file, Buffer.concat([module.subarray(0, start), section, memory, module.subarray(at)]));
}
