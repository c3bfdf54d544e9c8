// Go's linker cuts its data into 100,000 segments to leave out runs of zeros.
// Their headers cost more after gzip than the zeros did, so the core gets one segment.
import { opcode, Reader, sized, vector } from "./wasm.mjs";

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

/** @type {(memory: Buffer) => Buffer} A data section of one segment. */
export const writeMemory = (memory) =>
  vector([Buffer.concat([Buffer.of(activeSegment, opcode.i32Const, 0, opcode.end), sized(memory)])]);
