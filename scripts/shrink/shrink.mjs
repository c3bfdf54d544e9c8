// Rewrites a core so that it gzips smaller and a browser compiles it faster. It computes the same.
import { readMemory, writeMemory } from "./data.mjs";
import { straightenJumps } from "./jumps.mjs";
import { holdsNames, mapBodies, readFunctions, reserveMemory, sectionOf, writeFunctions } from "./module.mjs";
import { dropSourcePositions } from "./positions.mjs";
import { orderBySimilarity } from "./similarity.mjs";
import { readSections, sectionId, writeSections } from "./wasm.mjs";

/** @type {(core: Buffer, options: { forDebugging: boolean }) => Buffer} For debugging, it keeps the names and lines, and the order that the names refer to. */
export function shrink(core, { forDebugging }) {
  const sections = readSections(core);
  reserveMemory(sections);
  mapBodies(sections, straightenJumps);
  const data = sectionOf(sections, sectionId.data);
  const memory = readMemory(data.bytes);
  if (!forDebugging) {
    const functions = readFunctions(sections);
    dropSourcePositions(memory);
    writeFunctions(sections, functions, orderBySimilarity(functions.bodies));
  }
  data.bytes = writeMemory(memory);
  const module = writeSections(sections.filter((section) => forDebugging || !holdsNames(section)));
  if (!WebAssembly.validate(module)) throw new Error("rewriting the core gave an invalid module");
  return module;
}
