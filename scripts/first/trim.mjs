// Takes functions out of a core. A call of one is a trap, and the page then changes to the whole core.
import { straightenJumps } from "../shrink/jumps.mjs";
import { holdsNames, mapBodies, readFunctions, readImports, writeFunctions } from "../shrink/module.mjs";
import { orderBySimilarity } from "../shrink/similarity.mjs";
import { i32Const, number, opcode, writeSections } from "../shrink/wasm.mjs";
import { cutDeadEnds } from "./deadends.mjs";
import { findPausing, simplifyCalls, trapUnexpectedPauses } from "./pauses.mjs";

/** @type {(sections: import("../shrink/wasm.mjs").Section[], kept: boolean[]) => Buffer} */
export function keepOnly(sections, kept) {
  const { imported, names } = readFunctions(sections);
  // An exception alone could be caught by Go, if it was in a call to JavaScript that called it back.
  const [noLocals, exit] = [0, readImports(sections).indexOf("runtime.wasmExit")];
  const stop = [...i32Const(0), opcode.call, ...number(exit), opcode.unreachable];
  const trap = Buffer.of(noLocals, ...stop, opcode.end);
  const cut = (body) => cutDeadEnds(body, (index) => kept[index - imported] === false);
  mapBodies(sections, (body, i) => (kept[i] ? cut(trapUnexpectedPauses(body, names[i], stop)) : trap));
  const pausing = findPausing(readFunctions(sections));
  // With fewer places at which a function can be resumed, more of its code cannot be reached.
  mapBodies(sections, (body) => cut(straightenJumps(simplifyCalls(body, pausing))));

  const functions = readFunctions(sections);
  const indexes = [...kept.keys()].filter((i) => kept[i]);
  const order = orderBySimilarity(indexes.map((i) => functions.bodies[i])).map((place) => indexes[place]);
  writeFunctions(sections, functions, order, {
    body: trap,
    type: functions.types[functions.names.indexOf("main.main")],
  });
  return writeSections(sections.filter((section) => !holdsNames(section)));
}
