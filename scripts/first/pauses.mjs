// Simplifies the calls that always return. Go can pause a goroutine in any call, so it surrounds each with code that
// notes where to resume. Without a collector and growing stacks, only a call that may block needs that.
import { calleesOf, rewrite, skipLocals, skipOperands } from "../shrink/instructions.mjs";
import { i32Const, number, opcode, Reader, spGlobal, spLocal } from "../shrink/wasm.mjs";

/**
 * These only seem to block: they call hashes, comparisons and helpers indirectly, or yield to the collector.
 * Almost every function leads to one of them. Should one pause after all, it traps.
 */
const neverBlocks =
  /^(internal_runtime_maps\.|runtime\.(systemstack$|mallocgc|map|getitab|typehash|(nil)?interhash|[ei]faceeq))/;

/** The snapshot is taken within a call of this, and resumes its callers. */
const snapshotsIn = "syscall_js.valueGet";

/** @type {(body: Buffer) => boolean} A Go function returns 1 to have its goroutine paused. */
function pausesOrCallsUnknown(body) {
  const reader = new Reader(body);
  skipLocals(reader);
  while (!reader.done) {
    if (reader.skips(...i32Const(1), opcode.return)) return true;
    const op = reader.byte();
    if (op === opcode.callIndirect) return true;
    skipOperands(reader, op);
  }
  return false;
}

/** @type {(functions: import("../shrink/module.mjs").Functions) => Set<number>} The indexes of those that may pause. */
export function findPausing({ bodies, names, imported }) {
  const candidates = [...bodies.keys()].filter((i) => !neverBlocks.test(names[i]));
  const callersOf = bodies.map(() => []);
  for (const caller of candidates) {
    for (const callee of calleesOf(bodies[caller])) callersOf[callee - imported]?.push(caller);
  }
  const pausing = new Set(candidates.filter((i) => names[i] === snapshotsIn || pausesOrCallsUnknown(bodies[i])));
  for (const callee of pausing) for (const caller of callersOf[callee]) pausing.add(caller);
  return new Set([...pausing].map((i) => imported + i));
}

/** @type {(body: Buffer, name: string, trap: number[]) => Buffer} Has a function that is taken not to block run `trap` where it would pause. */
export function trapUnexpectedPauses(body, name, trap) {
  if (!neverBlocks.test(name)) return body;
  // A pause in a callee leads to the function's very end.
  const lastInstructions = [...i32Const(1), opcode.end];
  return rewrite(body, (reader) => {
    const start = reader.at;
    const isAtEnd = start + lastInstructions.length === body.length && reader.skips(...lastInstructions);
    if (isAtEnd || reader.skips(...i32Const(1), opcode.return)) return [...trap, ...reader.since(start)];
  });
}

const roomForReturnAddress = [opcode.localGet, spLocal, ...i32Const(8), opcode.i32Sub];

/** @type {(reader: Reader) => number | undefined} Reads a direct call as Go writes it, and gives the callee. */
function readCall(reader) {
  const setSP = [opcode.localTee, spLocal, opcode.globalSet, spGlobal];
  if (!reader.skips(...roomForReturnAddress, ...setSP, opcode.localGet, spLocal, opcode.i64Const)) return;
  reader.number(); // the return address
  if (!reader.skips(opcode.i64Store, 3, 0, ...i32Const(0), opcode.call)) return;
  const callee = reader.number();
  if (!reader.skips(opcode.globalGet, spGlobal, opcode.localSet, spLocal, opcode.brIf)) return;
  reader.number(); // the block to leave for a pause
  return callee;
}

/** @type {(body: Buffer, pausing: Set<number>) => Buffer} */
export function simplifyCalls(body, pausing) {
  return rewrite(body, (reader) => {
    const callee = readCall(reader);
    if (callee === undefined || pausing.has(callee)) return;
    const call = [...i32Const(0), opcode.call, ...number(callee), opcode.drop];
    return [...roomForReturnAddress, opcode.globalSet, spGlobal, ...call];
  });
}
