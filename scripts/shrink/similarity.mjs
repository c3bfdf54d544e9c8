// Gzip finds repeats only within the last 32 kB, so it does best when like follows like.

/** Two items are alike if they share runs of this many bytes. */
const runLength = 10;
/** A run that more items hold is in gzip's window anyway. */
const maxHolders = 100;
/** The pull of an item on those like it falls to 1/e over this many bytes. */
const fadeBytes = 8000;
/** Added to an item's count of runs, so that a tiny item does not win by one shared run. */
const baseRuns = 20;

/** @type {(bytes: Buffer) => number[]} Hashes of the item's runs: for speed a quarter of them, chosen by hash. */
function sampleRuns(bytes) {
  const hashes = new Set();
  for (let start = 0; start + runLength <= bytes.length; start++) {
    let hash = 0;
    for (let i = start; i < start + runLength; i++) hash = Math.imul(hash ^ bytes[i], 0x9e3779b1);
    if (hash >>> 30 === 0) hashes.add(hash);
  }
  return [...hashes];
}

/** @type {(items: Buffer[]) => number[]} The items' indexes. Each next one is the most like those just before it. */
export function orderBySimilarity(items) {
  const runs = items.map(sampleRuns);
  /** @type {Map<number, number[]>} The items that hold each run. */
  const holders = new Map();
  for (const [item, hashes] of runs.entries()) {
    for (const hash of hashes) {
      if (!holders.has(hash)) holders.set(hash, []);
      holders.get(hash).push(item);
    }
  }

  const pull = new Float64Array(items.length);
  const waiting = new Set(items.keys());
  const order = [];
  while (waiting.size > 0) {
    let next = -1;
    for (const item of waiting) if (next < 0 || pull[item] > pull[next]) next = item;
    waiting.delete(next);
    order.push(next);

    const fade = Math.exp(-items[next].length / fadeBytes);
    for (const item of waiting) pull[item] *= fade;
    for (const hash of runs[next]) {
      const alike = holders.get(hash);
      if (alike.length > maxHolders) continue;
      const rarity = 1 / Math.log2(1 + alike.length);
      for (const item of alike) pull[item] += rarity / (runs[item].length + baseRuns);
    }
  }
  return order;
}
