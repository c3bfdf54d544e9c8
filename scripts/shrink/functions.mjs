// Puts similar functions next to each other. No instruction changes but for the index in a call.
// Go's program counters are slots of the function table, and every function keeps its slot.
import { orderBySimilarity } from "./similarity.mjs";
import { number, opcode, Reader, sectionId, sized, vector } from "./wasm.mjs";

/** @typedef {(index: number) => Buffer} Renumber Encodes the new index of a function. */

const functionExport = 0;

/** @type {(section: (id: number) => import("./wasm.mjs").Section) => void} */
export function reorderFunctions(section) {
  const [code, types, table, exports] = [sectionId.code, sectionId.function, sectionId.element, sectionId.export].map(
    section,
  );
  const codeReader = new Reader(code.bytes);
  const bodies = codeReader.vector(() => codeReader.sized());
  const typeReader = new Reader(types.bytes);
  const typeIndexes = typeReader.vector(() => typeReader.number());
  const { head, slots } = readTable(table.bytes);
  // Imports take the lowest indexes, and Go's table lists all the other functions in order.
  const imported = slots[0];

  const order = orderBySimilarity(bodies);
  const newIndexes = new Map(order.map((old, place) => [imported + old, imported + place]));
  /** @type {Renumber} */
  const renumber = (index) => number(index < imported ? index : newIndexes.get(index));

  code.bytes = vector(order.map((old) => sized(renumberCalls(bodies[old], renumber))));
  types.bytes = vector(order.map((old) => number(typeIndexes[old])));
  table.bytes = Buffer.concat([head, vector(slots.map(renumber))]);
  exports.bytes = renumberExports(exports.bytes, renumber);
}

/** @type {(section: Buffer) => { head: Buffer, slots: number[] }} */
function readTable(section) {
  const reader = new Reader(section);
  reader.expect("one active element segment", 1, 0, opcode.i32Const);
  reader.number();
  reader.expect("the end of an offset", opcode.end);
  return { head: reader.since(0), slots: reader.vector(() => reader.number()) };
}

/** @type {(section: Buffer, renumber: Renumber) => Buffer} */
function renumberExports(section, renumber) {
  const reader = new Reader(section);
  const exports = reader.vector(() => {
    const [name, kind, index] = [reader.sized(), reader.byte(), reader.number()];
    return Buffer.concat([sized(name), Buffer.of(kind), kind === functionExport ? renumber(index) : number(index)]);
  });
  return vector(exports);
}

/** @type {(body: Buffer, renumber: Renumber) => Buffer} */
function renumberCalls(body, renumber) {
  const reader = new Reader(body);
  reader.vector(() => [reader.number(), reader.byte()]); // the locals
  const parts = [];
  let copied = 0;
  while (!reader.done) {
    const op = reader.byte();
    if (op === opcode.call) {
      parts.push(reader.since(copied), renumber(reader.number()));
      copied = reader.at;
    } else {
      skipOperands(reader, op);
    }
  }
  return Buffer.concat([...parts, reader.since(copied)]);
}

/** The instructions that Go emits whose operands are so many numbers, as [first opcode, last opcode, numbers]. */
const numberOperands = [
  [0x00, 0x01, 0], // unreachable, nop
  [0x02, 0x04, 1], // block, loop, if
  [0x05, 0x05, 0], // else
  [0x0b, 0x0b, 0], // end
  [0x0c, 0x0d, 1], // br, br_if
  [0x0f, 0x0f, 0], // return
  [0x11, 0x11, 2], // call_indirect
  [0x1a, 0x1b, 0], // drop, select
  [0x20, 0x24, 1], // locals and globals
  [0x28, 0x3e, 2], // loads and stores
  [0x3f, 0x42, 1], // memory.size, memory.grow, integer constants
  [0x45, 0xc4, 0], // arithmetic
];
const [brTable, f32Const, f64Const, prefixed] = [0x0e, 0x43, 0x44, 0xfc];
/** The same after the prefix. */
const prefixedOperands = [
  [0, 7, 0], // saturating conversions
  [10, 10, 2], // memory.copy
  [11, 11, 1], // memory.fill
];

/** @type {(reader: Reader, op: number) => void} */
function skipOperands(reader, op) {
  let numbers = 0;
  if (op === f32Const) reader.at += 4;
  else if (op === f64Const) reader.at += 8;
  else if (op === brTable) numbers = reader.number() + 1;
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
