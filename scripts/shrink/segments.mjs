// Reads a function as Go's assembler lays it out (cmd/internal/obj/wasm). Its code is cut into
// segments, at each basic block and after each call, and the local PC_B says which one to run:
//
//   block                      a call that switches goroutines leaves by this one
//     loop
//       block block block
//         local.get PC_B; br_table
//       end  segment 0
//       end  segment 1         a jump is: i32.const pc; local.set PC_B; br to the loop
//       end  segment 2
//     end; unreachable
//   end; i32.const 1
import { skipLocals, skipOperands } from "./instructions.mjs";
import { noResult, opcode, Reader, spGlobal, spLocal } from "./wasm.mjs";

/**
 * @typedef {object} Branch
 * @property {number} op br or br_if.
 * @property {number} depth How many of the segment's own blocks it lies in.
 * @property {number} [to] The segment that it goes to. Without one, it leaves the outermost block.
 *
 * @typedef {object} Segment
 * @property {(Buffer | Branch)[]} parts
 * @property {number} pc The least PC_B that leads to it.
 * @property {boolean} isEntry Whether Go's runtime may start the function here.
 *
 * @typedef {object} Parsed
 * @property {Buffer} before All that comes before the loop.
 * @property {Segment[]} segments
 * @property {Buffer} after All that follows the last segment, but for the end of the loop.
 */

export const pcLocal = 0;
const copyOfSP = Buffer.of(opcode.globalGet, spGlobal, opcode.localSet, spLocal);

/** @type {(body: Buffer) => Parsed | undefined} Gives nothing for a function that makes no jump. */
export function readSegments(body) {
  const reader = new Reader(body);
  skipLocals(reader);
  if (!reader.skips(...copyOfSP)) return; // one of the few that have a calling convention of their own
  const canUnwind = reader.skips(opcode.block, noResult);
  const before = reader.since(0);
  if (!reader.skips(opcode.loop, noResult)) return;
  let count = 0;
  while (reader.skips(opcode.block, noResult)) count++;
  if (!reader.skips(opcode.localGet, pcLocal, opcode.brTable)) return; // a loop written in assembly
  const segmentAt = [...reader.vector(() => reader.number()), reader.number()];
  reader.expect("the end of the table's block", opcode.end);

  const segments = [];
  let followsCall = true;
  for (let index = 0; index < count; index++) {
    const { parts, endsInCall, isBareCall } = readSegment(reader, count - 1 - index, segmentAt, canUnwind);
    // After a panic, the runtime goes on at the function's call of deferreturn, which is a segment by itself.
    segments.push({ parts, pc: segmentAt.indexOf(index), isEntry: followsCall || isBareCall });
    followsCall = endsInCall;
  }
  return { before, segments, after: body.subarray(reader.at) };
}

/** The most instructions that a call takes if it has no arguments. */
const bareCallLength = 16;

/**
 * Reads up to and including the `end` that closes a segment.
 * @param {Reader} reader
 * @param {number} toLoop How many blocks lie between the segment and the loop.
 * @param {number[]} segmentAt By PC_B.
 * @param {boolean} canUnwind
 */
function readSegment(reader, toLoop, segmentAt, canUnwind) {
  /** @type {Segment["parts"]} */
  const parts = [];
  const starts = [];
  let [copied, depth, endsInCall] = [reader.at, 0, false];
  for (;;) {
    const start = reader.at;
    const op = reader.byte();
    if (op === opcode.end && depth-- === 0) {
      parts.push(reader.buffer.subarray(copied, start));
      return { parts, endsInCall, isBareCall: endsInCall && starts.length <= bareCallLength };
    }
    starts.push(start);
    if (op === opcode.block || op === opcode.loop || op === opcode.if) depth++;
    if (op === opcode.brTable) throw new Error(`unexpected br_table before byte ${reader.at}`);
    if (op !== opcode.br && op !== opcode.brIf) {
      skipOperands(reader, op);
      continue;
    }
    const outwards = reader.number() - depth - toLoop;
    if (outwards < -toLoop) continue; // to a block of the segment's own
    if (outwards === 1 && canUnwind) {
      parts.push(reader.buffer.subarray(copied, start), { op, depth });
      endsInCall ||= depth === 0;
    } else if (outwards === 0 && op === opcode.br) {
      const jump = new Reader(reader.buffer.subarray(starts.at(-3), start));
      jump.expect("a jump's target", opcode.i32Const);
      const to = segmentAt[jump.number()] ?? segmentAt.at(-1); // as br_table takes its last for any beyond it
      jump.expect("a jump to set PC_B", opcode.localSet, pcLocal);
      // "if, jump, end" is one br_if.
      const isAlone = reader.buffer[starts.at(-4)] === opcode.if && reader.skips(opcode.end);
      if (isAlone) depth--;
      parts.push(reader.buffer.subarray(copied, starts.at(isAlone ? -4 : -3)), {
        op: isAlone ? opcode.brIf : op,
        depth,
        to,
      });
    } else {
      throw new Error(`unexpected branch before byte ${reader.at}`);
    }
    copied = reader.at;
  }
}
