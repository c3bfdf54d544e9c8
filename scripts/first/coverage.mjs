// Finds out which of a core's functions run on the way to a first graph.
import { afterLocals } from "../shrink/instructions.mjs";
import { mapBodies, readFunctions } from "../shrink/module.mjs";
import { i32Const, opcode, writeSections } from "../shrink/wasm.mjs";
import { startCore } from "./host.mjs";
import { visitsOf } from "./visits.mjs";

/** Go leaves the memory from here to its data unused. Each function gets a byte of it. */
const flagsAt = 16384;

/** @type {(body: Buffer, index: number) => Buffer} Has a function set its byte to 1 whenever it is entered. */
const flagging = (body, index) =>
  afterLocals(body, [...i32Const(flagsAt + index), ...i32Const(1), opcode.i32Store8, 0, 0]);

/** @type {(sections: import("../shrink/wasm.mjs").Section[], links: import("./visits.mjs").Link[]) => Promise<boolean[]>} By function, without the imported ones. */
export async function functionsRun(sections, links) {
  const { bodies } = readFunctions(sections);
  const flagged = sections.map((section) => ({ ...section }));
  mapBodies(flagged, flagging);
  const module = await WebAssembly.compile(writeSections(flagged));
  const run = bodies.map(() => false);
  for (const visit of visitsOf(links)) {
    const { call, memory } = await startCore(module);
    await visit(call);
    for (const [i, flag] of new Uint8Array(memory.buffer, flagsAt, bodies.length).entries()) {
      if (flag > 1) throw new Error("Go has written where the flags of its functions lie");
      run[i] ||= flag === 1;
    }
  }
  return run;
}
