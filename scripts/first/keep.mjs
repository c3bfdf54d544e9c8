// Chooses the functions of the first core.
import { calleesOf } from "../shrink/instructions.mjs";

/** @typedef {import("../shrink/module.mjs").Functions} Functions */

/**
 * Which of these run depends on the data: on how a list is ordered, where a key is hashed to, how large an object is, or which of two events comes first.
 * They stay if something that stays can call them.
 */
const dependOnData = new RegExp(
  `^(${[
    "slices\\.",
    "sort\\.",
    "internal_runtime_maps\\.",
    "internal_sync\\.__HashTrieMap",
    "internal_bytealg\\.",
    "internal_stringslite\\.",
    "unicode_utf8\\.",
    "errors\\.",
    "unicode\\.(To|to|lookup)",
    "trueflame_core_query_(samples\\.__Set_\\.Path|trees\\.__Tree_\\.settleInlining)",
    "type_\\.eq\\.",
    "trueflame_elf_arch\\.OfGoAssembly",
    "internal_strconv\\.(dbox|umul)",
    "internal_sync\\.(__Mutex|runtime_)",
    "runtime\\.(sem|cansem|goyield|__semaRoot|readyWithTime|__maybeTraceablePtr|acquireSudog|releaseSudog|goready)",
    "runtime\\.(chan|send|recv|select|sel(un)?lock|__waitq_|__timers?_|runq|globrunq|__gQueue_|__gList_)",
    "compress_flate\\.__(decompressor|dictDecoder)",
    "trueflame_core_read_(origin|further\\.(sniff|nests|is|leading)|build\\.WithCapacity)",
    "strings\\.(Trim|Cut|Has|Index|LastIndex|Contains|Map)",
    "runtime\\.(mallocgc|map|mem(hash|equal|clr)|conv|concat|typedslice|growslice|decoderune|encoderune|rawstring|rawbyteslice)",
  ].join("|")})`,
);

/** So does any function of up to this many bytes. The runtime's are left out, since most of those lead to a panic or the collector. */
const smallSize = 500;
const ofRuntime = /^(runtime|internal_runtime|internal_abi)/;

/** A closure, or the body of a loop, stays with its function. */
const closureName = /^(.*?)(?:(?:\.goready)?\.func\d|\.deferwrap\d|_range\d)/;

/** The runtime finds the first four on stacks without their having been called. The others are called indirectly. */
const alwaysKept = [
  "runtime.goexit",
  "runtime.systemstack_switch",
  "runtime.mstart",
  "runtime.asyncPreempt",
  "errors.__errorString_.Error",
  "runtime.goyield_m",
  "unicode.ToLower",
];

/** @type {(functions: Functions, run: boolean[]) => boolean[]} Adds to those that have run the ones that other data would need. */
export function functionsToKeep({ bodies, names, types, imported }, run) {
  // Go's own functions all have one type. The few others are written in WebAssembly, and a trap cannot stand in for them.
  const usualType = types[names.indexOf("main.main")];
  const kept = run.map((hasRun, i) => hasRun || types[i] !== usualType || alwaysKept.includes(names[i]));
  const closuresOf = new Map(names.map((name) => [name, []]));
  for (const [i, name] of names.entries()) closuresOf.get(closureName.exec(name)?.[1])?.push(i);
  const isSmall = (i) => bodies[i]?.length <= smallSize && !ofRuntime.test(names[i]);
  const mayBeNeeded = (i) => isSmall(i) || dependOnData.test(names[i]);
  const waiting = [...kept.keys()].filter((i) => kept[i]);
  for (const caller of waiting) {
    const callees = calleesOf(bodies[caller]).map((index) => index - imported);
    const needed = [...closuresOf.get(names[caller]), ...callees.filter(mayBeNeeded)];
    for (const i of needed.filter((i) => !kept[i])) {
      kept[i] = true;
      waiting.push(i);
    }
  }
  return kept;
}
