// Go's linker cuts its data into 100,000 segments to leave out runs of zeros.
// Their headers cost more after gzip than the zeros did, so only long runs are left out.
import { opcode, Reader, signed, sized, vector } from "./wasm.mjs";

const activeSegment = 0;

/** @type {(section: Buffer) => Buffer} The memory that a data section describes. */
export function readMemory(section) {
  const reader = new Reader(section);
  const segments = reader.vector(() => {
    reader.expect("an active segment", activeSegment, opcode.i32Const);
    const offset = reader.number();
    reader.expect("the end of an offset", opcode.end);
    return { offset, bytes: reader.sized() };
  });
  const memory = Buffer.alloc(segments.reduce((most, s) => Math.max(most, s.offset + s.bytes.length), 0));
  for (const { offset, bytes } of segments) bytes.copy(memory, offset);
  return memory;
}

/** A run of zeros this long is left out, since memory starts as zeros. */
const gap = Buffer.alloc(128);

/** @type {(memory: Buffer) => Buffer} A data section without the long runs of zeros. */
export function writeMemory(memory) {
  const segments = [];
  for (let from = 0; from < memory.length; ) {
    const gapAt = memory.indexOf(gap, from);
    const to = gapAt < 0 ? memory.length : gapAt;
    const head = Buffer.of(activeSegment, opcode.i32Const, ...signed(from), opcode.end);
    segments.push(Buffer.concat([head, sized(memory.subarray(from, to))]));
    for (from = to; memory[from] === 0; ) from++;
  }
  return vector(segments);
}
