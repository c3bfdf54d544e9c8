// Takes the core's own file names and line numbers out of Go's function table (pclntab).
// A traceback still names its functions, each at "?:0". The tables that unwinding and the collector read all stay.
import { Reader } from "./wasm.mjs";

/** How runtime.pcHeader starts on wasm since Go 1.20. A new layout gets a new magic number. */
const magic = Buffer.of(0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8);

/** Offsets of fields in runtime.pcHeader and runtime._func. The pcdata offsets follow the struct. */
const header = { nfunc: 8, cuOffset: 40, pctabOffset: 56, pclnOffset: 64 };
const func = { pcsp: 16, pcfile: 20, pcln: 24, npcdata: 28, cuOffset: 32, startLine: 36, pcdata: 44 };

/** @type {(memory: Buffer) => number} */
export function findFunctionTable(memory) {
  const start = memory.indexOf(magic);
  if (start < 0 || start !== memory.lastIndexOf(magic))
    throw new Error("expected one function table of Go 1.20's kind");
  return start;
}

/** @param {Buffer} memory */
export function dropSourcePositions(memory) {
  const start = findFunctionTable(memory);
  /** @type {(offset: number) => number} */
  const headerField = (offset) => Number(memory.readBigUInt64LE(start + offset));
  const cutab = start + headerField(header.cuOffset);
  const pctab = start + headerField(header.pctabOffset);
  const functab = start + headerField(header.pclnOffset);

  const tablesToKeep = [];
  for (let i = 0; i < headerField(header.nfunc); i++) {
    // An entry of functab is two 32-bit offsets: of the code, and of its _func.
    const record = functab + memory.readUInt32LE(functab + 8 * i + 4);
    for (const field of [func.pcfile, func.pcln, func.cuOffset, func.startLine])
      memory.writeUInt32LE(0, record + field);
    tablesToKeep.push(record + func.pcsp);
    for (let j = 0; j < memory.readUInt32LE(record + func.npcdata); j++)
      tablesToKeep.push(record + func.pcdata + 4 * j);
  }
  memory.fill(0, cutab, pctab); // the file names lie between the two
  packTables(memory, memory.subarray(pctab, functab), tablesToKeep);
}

/**
 * Rewrites pctab to hold only the tables that some field points to, and updates those fields.
 * @type {(memory: Buffer, pctab: Buffer, fieldAddresses: number[]) => void}
 */
function packTables(memory, pctab, fieldAddresses) {
  const original = Buffer.from(pctab);
  pctab.fill(0);
  const moved = new Map([[0, 0]]); // offset 0 means no table
  let free = 1;
  for (const address of fieldAddresses) {
    const offset = memory.readUInt32LE(address);
    if (!moved.has(offset)) {
      moved.set(offset, free);
      free += firstTable(original.subarray(offset)).copy(pctab, free);
    }
    memory.writeUInt32LE(moved.get(offset), address);
  }
}

/** @type {(bytes: Buffer) => Buffer} A table is pairs of a value step and a pc step. After the first pair, a zero ends it. */
function firstTable(bytes) {
  const reader = new Reader(bytes);
  reader.number();
  do reader.number();
  while (reader.number() !== 0);
  return reader.since(0);
}
