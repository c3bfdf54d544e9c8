// Shortens the code that leads to a trap. A fifth of Go's code only prepares a panic, a larger stack or a message.
import { skipLocals, skipOperands } from "../shrink/instructions.mjs";
import { i32Const, opcode, Reader } from "../shrink/wasm.mjs";

const opensBlock = (op) => op === opcode.block || op === opcode.loop || op === opcode.if;
/** What follows one of these within its block never runs. */
const leavesBlock = (op) => op === opcode.unreachable || op === opcode.return || op === opcode.br;
/** The opcodes up to call_indirect are those of blocks, branches and calls. */
const isControl = (op) => op <= opcode.callIndirect;

/** @type {(reader: Reader) => void} Stops before the `end` or `else` of the block that the reader is in. */
function skipRestOfBlock(reader) {
  for (let depth = 0; ; ) {
    const op = reader.buffer[reader.at];
    if (depth === 0 && (op === opcode.end || op === opcode.else)) return;
    if (opensBlock(op)) depth++;
    if (op === opcode.end) depth--;
    skipOperands(reader, reader.byte());
  }
}

/**
 * Leaves each call of a trap without its arguments and all else since the last branch, and drops what cannot be reached.
 * @type {(body: Buffer, isTrap: (index: number) => boolean) => Buffer}
 */
export function cutDeadEnds(body, isTrap) {
  const reader = new Reader(body);
  skipLocals(reader);
  const parts = [];
  let [copied, straightFrom] = [0, reader.at];
  while (!reader.done) {
    const op = reader.byte();
    const operands = reader.at;
    skipOperands(reader, op);
    const isDeadEnd = op === opcode.call && isTrap(new Reader(reader.since(operands)).number());
    if (isDeadEnd) {
      const call = Buffer.of(...i32Const(0), opcode.call, ...reader.since(operands), opcode.unreachable);
      parts.push(body.subarray(copied, straightFrom), call);
    } else if (leavesBlock(op)) {
      parts.push(reader.since(copied));
    }
    if (isDeadEnd || leavesBlock(op)) {
      skipRestOfBlock(reader);
      copied = reader.at;
    }
    if (isControl(op)) straightFrom = reader.at;
  }
  return Buffer.concat([...parts, reader.since(copied)]);
}
