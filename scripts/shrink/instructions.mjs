// Steps through the body of a function.
import { opcode, Reader } from "./wasm.mjs";

/** @type {(reader: Reader) => void} */
export function skipLocals(reader) {
  reader.vector(() => [reader.number(), reader.byte()]);
}

/** @type {(body: Buffer, code: number[]) => Buffer} Has a function start with some more code. */
export function afterLocals(body, code) {
  const reader = new Reader(body);
  skipLocals(reader);
  return Buffer.concat([reader.since(0), Buffer.from(code), body.subarray(reader.at)]);
}

/** The instructions that Go emits whose operands are so many numbers, as [first opcode, last opcode, numbers]. */
const numberOperands = [
  [0x00, 0x01, 0], // unreachable, nop
  [0x02, 0x04, 1], // block, loop, if
  [0x05, 0x05, 0], // else
  [0x0b, 0x0b, 0], // end
  [0x0c, 0x0d, 1], // br, br_if
  [0x0f, 0x0f, 0], // return
  [0x10, 0x10, 1], // call
  [0x11, 0x11, 2], // call_indirect
  [0x1a, 0x1b, 0], // drop, select
  [0x20, 0x24, 1], // locals and globals
  [0x28, 0x3e, 2], // loads and stores
  [0x3f, 0x42, 1], // memory.size, memory.grow, integer constants
  [0x45, 0xc4, 0], // arithmetic
];
const [f32Const, f64Const, prefixed] = [0x43, 0x44, 0xfc];
/** The same after the prefix. */
const prefixedOperands = [
  [0, 7, 0], // saturating conversions
  [10, 10, 2], // memory.copy
  [11, 11, 1], // memory.fill
];

/** @type {(reader: Reader, op: number) => void} */
export function skipOperands(reader, op) {
  let numbers = 0;
  if (op === f32Const) reader.at += 4;
  else if (op === f64Const) reader.at += 8;
  else if (op === opcode.brTable) numbers = reader.number() + 1;
  else if (op === prefixed) numbers = operandCount(prefixedOperands, reader.number());
  else numbers = operandCount(numberOperands, op);
  for (; numbers > 0; numbers--) reader.number();
}

/** @type {(ranges: number[][], op: number) => number} */
function operandCount(ranges, op) {
  const range = ranges.find(([first, last]) => first <= op && op <= last);
  if (!range) throw new Error(`unknown instruction 0x${op.toString(16)}: add its operands to this file`);
  return range[2];
}

/** @type {(body: Buffer, replace: (reader: Reader) => number[] | undefined) => Buffer} At each instruction, `replace` may read some and give what takes their place. */
export function rewrite(body, replace) {
  const reader = new Reader(body);
  skipLocals(reader);
  const parts = [];
  let copied = 0;
  while (!reader.done) {
    const start = reader.at;
    const replacement = replace(reader);
    if (replacement) {
      parts.push(body.subarray(copied, start), Buffer.from(replacement));
      copied = reader.at;
    } else {
      reader.at = start;
      skipOperands(reader, reader.byte());
    }
  }
  return Buffer.concat([...parts, reader.since(copied)]);
}

/** @type {(body: Buffer, renumber: (index: number) => Buffer) => Buffer} Gives each direct call the index that renumber encodes. */
export const renumberCalls = (body, renumber) =>
  rewrite(body, (reader) => (reader.byte() === opcode.call ? [opcode.call, ...renumber(reader.number())] : undefined));

/** @type {(body: Buffer) => number[]} The indexes of the functions that are called directly. */
export function calleesOf(body) {
  const callees = [];
  renumberCalls(body, (index) => {
    callees.push(index);
    return Buffer.of();
  });
  return callees;
}
