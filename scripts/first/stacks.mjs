// Gives every goroutine a stack so large that it need not grow. Since the first core has no collector either, nothing
// walks a stack, and Go's function table can go: it is a sixth of the download.
import { readMemory, writeMemory } from "../shrink/data.mjs";
import { afterLocals } from "../shrink/instructions.mjs";
import { editBodies, sectionOf } from "../shrink/module.mjs";
import { findFunctionTable } from "../shrink/positions.mjs";
import { i32Const, noResult, opcode, sectionId, spGlobal } from "../shrink/wasm.mjs";

/** @typedef {import("../shrink/wasm.mjs").Section} Section */

const stackSize = 256 << 10;

/** A Go function finds its return address at SP, and then its arguments and results, each in whole words. */
const word = 8;
const getSP = [opcode.globalGet, spGlobal];
const noAlignment = 0;

/** @type {Record<string, (body: Buffer) => Buffer>} */
const edits = {
  // func stackalloc(n uint32) stack starts with n = stackSize. Its local 0 is not zero if it is being resumed.
  "runtime.stackalloc": (body) =>
    afterLocals(body, [
      ...[opcode.localGet, 0, opcode.i32Eqz, opcode.if, noResult],
      ...[...getSP, ...i32Const(stackSize), opcode.i32Store, noAlignment, word],
      opcode.end,
    ]),
  // func isSystemGoroutine(gp *g, fixed bool) bool returns false. It looks in the table, and serves only statistics.
  "runtime.isSystemGoroutine": (body) =>
    afterLocals(body, [
      ...[...getSP, ...i32Const(0), opcode.i32Store8, noAlignment, 3 * word],
      ...[...getSP, ...i32Const(word), opcode.i32Add, opcode.globalSet, spGlobal],
      ...[...i32Const(0), opcode.return],
    ]),
};

/** @param {Section[]} sections */
export function fixStacks(sections) {
  editBodies(sections, edits);
}

/** The first core may keep none of these. With them as traps, no other code can miss the table or a write barrier. */
const needFunctionTable = ["runtime.findfunc", "runtime.newstack", "runtime.gcStart", "runtime.gopanic"];

/** Offsets of fields in runtime.pcHeader and runtime.moduledata. */
const header = { funcnameOffset: 4 * word };
const moduledata = { findfunctab: 19 * word, minpc: 20 * word, maxpc: 21 * word };
/** findfunctab, which is the table's last part, has one of these for so many program counters. */
const bucket = { size: 20, pcs: 4096 };

/** @type {(sections: Section[], kept: string[]) => void} The core must have started, since the runtime checks the table once. */
export function dropFunctionTable(sections, kept) {
  const needing = needFunctionTable.filter((name) => kept.includes(name));
  if (needing.length) throw new Error(`a visit runs ${needing}, which the first core cannot have`);
  const data = sectionOf(sections, sectionId.data);
  const memory = readMemory(data.bytes);
  const start = findFunctionTable(memory);
  // moduledata starts with the addresses of the table and of its names.
  const names = start + memory.readUInt32LE(start + header.funcnameOffset);
  const module = memory.indexOf(Buffer.from(BigUint64Array.from([start, names], BigInt).buffer));
  const field = (name) => Number(memory.readBigUInt64LE(module + moduledata[name]));
  const end = field("findfunctab") + bucket.size * Math.floor((field("maxpc") - field("minpc")) / bucket.pcs);
  data.bytes = writeMemory(memory.fill(0, start, end));
}
