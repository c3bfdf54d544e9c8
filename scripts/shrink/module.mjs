// A module's functions, and how to write them in another order. Go's program counters
// are slots of the function table, and every function keeps its slot.
import { renumberCalls } from "./instructions.mjs";
import { number, opcode, Reader, sectionId, sized, vector } from "./wasm.mjs";

/** @typedef {import("./wasm.mjs").Section} Section */

/**
 * @typedef {object} Functions The lists leave out imported functions, which take the lowest indexes.
 * @property {Buffer[]} bodies
 * @property {number[]} types
 * @property {string[]} names Empty unless the module was linked with them.
 * @property {number} imported
 */

const functionKind = 0;

/** @type {(sections: Section[], id: number) => Section} */
export const sectionOf = (sections, id) => sections.find((section) => section.id === id);

/** @type {(section: Section) => boolean} */
export const holdsNames = ({ id, bytes }) => id === sectionId.custom && `${new Reader(bytes).sized()}` === "name";

/** @type {(sections: Section[]) => string[]} Go imports only functions. */
export function readImports(sections) {
  const reader = new Reader(sectionOf(sections, sectionId.import).bytes);
  return reader.vector(() => {
    const [, name] = [reader.sized(), reader.sized()];
    reader.expect("an imported function", functionKind);
    reader.number();
    return `${name}`;
  });
}

/** @type {(section: Section | undefined) => string[]} */
function readNames(section) {
  if (!section) return [];
  const reader = new Reader(section.bytes);
  reader.sized();
  reader.expect("the names of functions", 1);
  reader.number();
  return reader.vector(() => [reader.number(), reader.sized()]).map(([, name]) => `${name}`);
}

/** @type {(sections: Section[]) => Functions} */
export function readFunctions(sections) {
  const [code, types] = [sectionId.code, sectionId.function].map((id) => new Reader(sectionOf(sections, id).bytes));
  return {
    bodies: code.vector(() => code.sized()),
    types: types.vector(() => types.number()),
    names: readNames(sections.find(holdsNames)),
    imported: readImports(sections).length,
  };
}

/** @type {(sections: Section[], rewrite: (body: Buffer, index: number) => Buffer) => void} */
export function mapBodies(sections, rewrite) {
  const { bodies } = readFunctions(sections);
  sectionOf(sections, sectionId.code).bytes = vector(bodies.map((body, i) => sized(rewrite(body, i))));
}

/** @type {(sections: Section[], edits: Record<string, (body: Buffer) => Buffer>) => void} Rewrites functions by their names. */
export function editBodies(sections, edits) {
  const { names } = readFunctions(sections);
  const missing = Object.keys(edits).filter((name) => !names.includes(name));
  if (missing.length) throw new Error(`the core has no function ${missing}`);
  mapBodies(sections, (body, i) => edits[names[i]]?.(body) ?? body);
}

/**
 * Writes the functions that order lists. Any other's calls and slot go to the substitute.
 * @type {(sections: Section[], functions: Functions, order: number[], substitute?: { body: Buffer, type: number }) => void}
 */
export function writeFunctions(sections, { bodies, types, imported }, order, substitute) {
  const newIndexes = new Map(order.map((old, place) => [imported + old, imported + place]));
  /** @type {(index: number) => Buffer} */
  const renumber = (index) => number(index < imported ? index : (newIndexes.get(index) ?? imported + order.length));
  const written = order.map((old) => ({ body: renumberCalls(bodies[old], renumber), type: types[old] }));
  if (substitute) written.push(substitute);

  sectionOf(sections, sectionId.code).bytes = vector(written.map(({ body }) => sized(body)));
  sectionOf(sections, sectionId.function).bytes = vector(written.map(({ type }) => number(type)));
  for (const [id, renumbered] of [
    [sectionId.element, renumberTable],
    [sectionId.export, renumberExports],
  ])
    sectionOf(sections, id).bytes = renumbered(new Reader(sectionOf(sections, id).bytes), renumber);
}

/** @type {(reader: Reader, renumber: (index: number) => Buffer) => Buffer} */
function renumberTable(reader, renumber) {
  reader.expect("one active element segment", 1, 0, opcode.i32Const);
  reader.number();
  reader.expect("the end of an offset", opcode.end);
  return Buffer.concat([reader.since(0), vector(reader.vector(() => renumber(reader.number())))]);
}

/** @type {(reader: Reader, renumber: (index: number) => Buffer) => Buffer} */
function renumberExports(reader, renumber) {
  const exports = reader.vector(() => {
    const [name, kind, index] = [reader.sized(), reader.byte(), reader.number()];
    return Buffer.concat([sized(name), Buffer.of(kind), kind === functionKind ? renumber(index) : number(index)]);
  });
  return vector(exports);
}

/** 256 MiB. Go would grow its memory in many small, slow steps; pages that it never touches cost nothing. */
const reservedPages = 4096;

/** @param {Section[]} sections */
export function reserveMemory(sections) {
  const memory = sectionOf(sections, sectionId.memory);
  const reader = new Reader(memory.bytes);
  reader.expect("one memory without a maximum", 1, 0);
  memory.bytes = Buffer.concat([reader.since(0), number(reader.number() + reservedPages)]);
}
