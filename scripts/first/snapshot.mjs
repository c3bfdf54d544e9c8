// Starts a core at build time, and makes the memory that it then has its data. A browser goes on from there, so it neither
// downloads, compiles nor runs what sets up Go's runtime and packages.
//
// Go keeps nothing on WebAssembly's own stack: it can resume any call from two registers and its memory, as it does when
// goroutines switch. The only state outside is wasm_exec.js's list of the values that Go has looked up. Those are looked up again.
import { writeMemory } from "../shrink/data.mjs";
import { editBodies, readFunctions, readImports, sectionOf } from "../shrink/module.mjs";
import {
  i32Const,
  number,
  opcode,
  Reader,
  sectionId,
  signed,
  sized,
  spGlobal,
  writeSections,
} from "../shrink/wasm.mjs";
import { instantiate } from "./host.mjs";

/** @typedef {import("../shrink/wasm.mjs").Section} Section */

const lookUp = "syscall/js.valueGet";
/** The snapshot is taken when wasm/main.go looks this up. */
const hostName = "trueflameHost";
/** The frame of a lookup: a return address, the object, the name's address and length, and room for the result. */
const frame = { name: 16, nameLength: 24, size: 40 };
/** The global that points to the running goroutine. */
const gGlobal = 2;
const globalKind = 3;

/** @type {(sections: Section[]) => Buffer} */
function withGExported(sections) {
  const exporting = ({ id, bytes }) => {
    const reader = new Reader(bytes);
    const count = number(reader.number() + 1);
    const g = Buffer.concat([sized(Buffer.from("g")), Buffer.of(globalKind, gGlobal)]);
    return { id, bytes: Buffer.concat([count, bytes.subarray(reader.at), g]) };
  };
  return writeSections(sections.map((section) => (section.id === sectionId.export ? exporting(section) : section)));
}

/** @type {(sections: Section[]) => Promise<{ memory: Buffer, sp: number, g: number, earlier: Buffer[] }>} earlier are the frames of the lookups before. */
async function runToHost(sections) {
  const earlier = [];
  const reached = new Error();
  let sp;
  const watch = (imports, memory) => {
    const lookUpAsUsual = imports[lookUp];
    for (const name of Object.keys(imports).filter((name) => name.startsWith("syscall/js."))) {
      imports[name] = () => {
        throw new Error(`the core calls ${name} as it starts, which a snapshot cannot repeat`);
      };
    }
    imports[lookUp] = (at) => {
      const nameAt = memory().readUInt32LE(at + frame.name);
      sp = at;
      if (memory().toString("utf8", nameAt, nameAt + memory().readUInt32LE(at + frame.nameLength)) === hostName)
        throw reached;
      earlier.push(Buffer.from(memory().subarray(at, at + frame.size)));
      lookUpAsUsual(at);
    };
  };
  const { go, instance } = await instantiate(await WebAssembly.compile(withGExported(sections)), watch);
  const outcome = await go.run(instance).catch((error) => error);
  if (outcome !== reached) throw outcome ?? new Error(`the core stopped before it looked up ${hostName}`);
  return { memory: Buffer.from(instance.exports.mem.buffer), sp, g: Number(instance.exports.g.value), earlier };
}

/** @type {(sections: Section[]) => Promise<void>} The module must have been linked with its names. */
export async function takeSnapshot(sections) {
  const { memory, sp, g, earlier } = await runToHost(sections);
  // The frames of the earlier lookups go on the unused part of the stack.
  const places = earlier.map((_, i) => sp - (i + 1) * frame.size);
  for (const [i, bytes] of earlier.entries()) bytes.copy(memory, places[i]);

  const { names, imported } = readFunctions(sections);
  const call = (index) => [opcode.call, ...number(index)];
  const setSP = (to) => [...i32Const(to), opcode.globalSet, spGlobal];
  const [noLocals, returnAddressSize] = [0, 8];
  const run = Buffer.of(
    noLocals,
    ...[opcode.i64Const, ...signed(g), opcode.globalSet, gGlobal],
    ...[...places, sp].flatMap((at) => [...setSP(at), ...i32Const(at), ...call(readImports(sections).indexOf(lookUp))]),
    ...setSP(sp + returnAddressSize),
    ...call(imported + names.indexOf("wasm_pc_f_loop")), // which goes on at the return address below SP
    opcode.end,
  );
  editBodies(sections, { wasm_export_run: () => run });
  sectionOf(sections, sectionId.data).bytes = writeMemory(memory);
}
