// Makes the jumps of Go's functions direct. As Go writes them, each goes through a table at the top of its function
// (see segments.mjs), so that a browser's compiler sees one loop in which any block may follow any other.
//
// Here a jump forwards leaves a block, and a jump backwards repeats a loop of its own. Tables remain for
// what WebAssembly cannot say otherwise: resuming a function, and entering a loop in its middle.
import { pcLocal, readSegments } from "./segments.mjs";
import { noResult, number, opcode, signed, vector } from "./wasm.mjs";

/**
 * A run of segments: the whole function, or a loop.
 * @typedef {object} Region
 * @property {number} first
 * @property {number} last
 * @property {number[]} sideEntries The segments after the first at which it is entered. PC_B then says which.
 */

/** @type {(body: Buffer) => Buffer} */
export function straightenJumps(body) {
  const parsed = readSegments(body);
  if (!parsed) return body;
  return Buffer.concat([parsed.before, ...new Writer(parsed.segments).parts, parsed.after]);
}

/** @type {(jumps: { from: number, to: number }[]) => Map<number, number>} The last segment of each loop, by its first. */
function findLoops(jumps) {
  const lastOf = new Map();
  for (const { from, to } of jumps) if (to <= from) lastOf.set(to, Math.max(from, lastOf.get(to) ?? 0));
  // Loops must nest, so each takes in all of any that starts within it.
  const firsts = [...lastOf.keys()].sort((a, b) => b - a);
  for (const first of firsts) {
    for (let inner = first + 1; inner <= lastOf.get(first); inner++) {
      lastOf.set(first, Math.max(lastOf.get(first), lastOf.get(inner) ?? 0));
    }
  }
  return lastOf;
}

class Writer {
  /** @type {Buffer[]} */
  parts = [];
  /** @type {{ first: number, last: number, repeats?: boolean }[]} The open blocks and loops, with the segments that a branch to each leads to. */
  labels = [];

  /** @param {import("./segments.mjs").Segment[]} segments */
  constructor(segments) {
    this.segments = segments;
    // The runtime's entries count as jumps from before the function.
    this.jumps = segments.flatMap(({ parts, isEntry }, from) => [
      ...parts.filter((part) => part.to !== undefined).map(({ to }) => ({ from, to })),
      ...(isEntry ? [{ from: -1, to: from }] : []),
    ]);
    /** @type {Map<number, Region>} */
    this.loops = new Map([...findLoops(this.jumps)].map(([first, last]) => [first, this.region(first, last)]));
    this.writeRegion(this.region(0, segments.length - 1), false);
  }

  /** @type {(first: number, last: number) => Region} */
  region(first, last) {
    const entering = this.jumps.filter(({ from, to }) => from < first && first < to && to <= last);
    return { first, last, sideEntries: [...new Set(entering.map(({ to }) => to))].sort((a, b) => a - b) };
  }

  /** @type {(...bytes: number[]) => void} */
  write(...bytes) {
    this.parts.push(Buffer.from(bytes));
  }

  /** @type {(region: Region, isLoop: boolean) => void} */
  writeRegion(region, isLoop) {
    const members = [];
    for (let first = region.first; first <= region.last; first = members.at(-1).last + 1) {
      const isOwnStart = isLoop && first === region.first;
      members.push((!isOwnStart && this.loops.get(first)) || { first, last: first });
    }
    // The runtime starts a function with PC_B set, but nothing else sets it unless the target needs that.
    const hasTable = region.sideEntries.length > 0;
    const isTarget = (member, index) =>
      index === 0
        ? hasTable
        : this.jumps.some(({ from, to }) => from < member.first && member.first <= to && to <= member.last);
    const targets = members.filter(isTarget);
    for (const { first, last } of targets.toReversed()) this.open(opcode.block, { first, last });
    if (hasTable) this.writeTable(region);
    for (const member of members) {
      if (member.sideEntries?.length && member !== members[0]) this.setPC(member.first);
      if (targets.includes(member)) this.close();
      if (member.sideEntries) this.writeLoop(member);
      else this.writeSegment(this.segments[member.first]);
    }
  }

  /** @param {Region} loop */
  writeLoop(loop) {
    this.open(opcode.loop, { first: loop.first, last: loop.first, repeats: true });
    this.writeRegion(loop, true);
    this.close();
  }

  /** @type {(op: number, label: Writer["labels"][number]) => void} */
  open(op, label) {
    this.write(op, noResult);
    this.labels.push(label);
  }

  close() {
    this.write(opcode.end);
    this.labels.pop();
  }

  /** @type {(to: number) => number} How many labels a branch to a segment passes. */
  distanceTo(to) {
    return this.labels.length - 1 - this.labels.findLastIndex(({ first, last }) => first <= to && to <= last);
  }

  /** @param {Region} region */
  writeTable({ first, sideEntries }) {
    const pcOf = (index) => this.segments[index].pc;
    // A segment has every PC_B up to the next one's. Any that is not listed leads to the region's first.
    const distances = [];
    const least = pcOf(sideEntries[0]);
    for (const entry of sideEntries) {
      while (least + distances.length < pcOf(entry)) distances.push(this.distanceTo(first));
      do distances.push(this.distanceTo(entry));
      while (least + distances.length < (this.segments[entry + 1]?.pc ?? 0));
    }
    this.parts.push(
      Buffer.of(opcode.localGet, pcLocal, opcode.i32Const, ...signed(least), opcode.i32Sub, opcode.brTable),
      vector(distances.map(number)),
      number(this.distanceTo(first)),
    );
  }

  /** @param {number} to */
  setPC(to) {
    this.write(opcode.i32Const, ...signed(this.segments[to].pc), opcode.localSet, pcLocal);
  }

  /** @param {import("./segments.mjs").Segment} segment */
  writeSegment({ parts }) {
    for (const part of parts) {
      if (Buffer.isBuffer(part)) {
        this.parts.push(part);
        continue;
      }
      const { op, depth, to } = part;
      const distance = to === undefined ? this.labels.length : this.distanceTo(to);
      const label = this.labels.at(-1 - distance);
      if (label && this.loops.get(label.first)?.sideEntries.length) this.setPC(to);
      this.write(op, ...number(depth + distance));
    }
  }
}
