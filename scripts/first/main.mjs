// Makes the first core: the same Go program as the whole one, without what a first graph does not run.
// docs/performance.md explains the steps. Both modules must have been linked with their names.
//
//   node scripts/first/main.mjs unused CORE.wasm LINKS.json >NAMES     lists functions for hollow, and saves the links that it used
//   node scripts/first/main.mjs trim CORE.wasm LINKS.json WHOLE.wasm   rewrites the core in place, and checks it against the whole one
import assert from "node:assert/strict";
import fs from "node:fs";
import { readFunctions, reserveMemory } from "../shrink/module.mjs";
import { readSections, writeSections } from "../shrink/wasm.mjs";
import { functionsRun } from "./coverage.mjs";
import { startCore } from "./host.mjs";
import { functionsToKeep } from "./keep.mjs";
import { takeSnapshot } from "./snapshot.mjs";
import { dropFunctionTable, fixStacks } from "./stacks.mjs";
import { keepOnly } from "./trim.mjs";
import { makeLinks, visitsOf } from "./visits.mjs";

const [step, file, linksFile, wholeFile] = process.argv.slice(2);
const sections = readSections(fs.readFileSync(file));
reserveMemory(sections);

async function listUnused() {
  const { call } = await startCore(await WebAssembly.compile(writeSections(sections)));
  const links = await makeLinks(call);
  fs.writeFileSync(linksFile, JSON.stringify(links));
  const functions = readFunctions(sections);
  const kept = functionsToKeep(functions, await functionsRun(sections, links));
  const needed = new Set(functions.names.filter((_, i) => kept[i])); // two functions can have one name
  console.log(functions.names.filter((name) => !needed.has(name)).join("\n"));
}

/** @type {(core: Buffer, links: import("./visits.mjs").Link[]) => Promise<string[][]>} By visit. */
async function answersOf(core, links) {
  const module = await WebAssembly.compile(core);
  const all = [];
  for (const visit of visitsOf(links)) {
    const { call, answers } = await startCore(module);
    await visit(call);
    all.push(answers);
  }
  return all;
}

async function trim() {
  const links = JSON.parse(fs.readFileSync(linksFile, "utf8"));
  fixStacks(sections);
  await takeSnapshot(sections);
  const functions = readFunctions(sections);
  const kept = functionsToKeep(functions, await functionsRun(sections, links));
  dropFunctionTable(
    sections,
    functions.names.filter((_, i) => kept[i]),
  );
  const trimmed = keepOnly(sections, kept);
  assert.deepEqual(await answersOf(trimmed, links), await answersOf(fs.readFileSync(wholeFile), links));
  fs.writeFileSync(file, trimmed);
}

await { unused: listUnused, trim }[step]();
