// Writes profile.proto files whose figures are known by construction.
import zlib from "node:zlib";

function varint(bytes, value) {
  let rest = value;
  for (; rest > 127; rest = Math.floor(rest / 128)) bytes.push((rest % 128) | 128);
  bytes.push(rest);
  return bytes;
}

/** Fields by number. A value is an integer, a Buffer, or a list of integers to pack. */
export function message(fields) {
  const bytes = [];
  for (const [field, value] of fields) {
    if (typeof value === "number") varint(varint(bytes, field * 8), value);
    else {
      const body = Array.isArray(value) ? value.reduce(varint, []) : value;
      varint(varint(bytes, field * 8 + 2), body.length);
      for (const byte of body) bytes.push(byte);
    }
  }
  return Buffer.from(bytes);
}

/** Numbers each distinct key from `first`, calling `add` for a new one. */
function numbering(first, add) {
  const ids = new Map();
  return (key) => {
    if (!ids.has(key)) {
      ids.set(key, first + ids.size);
      add(key, ids.get(key));
    }
    return ids.get(key);
  };
}

const cpuTypes = [
  ["samples", "count", 1],
  ["cpu", "nanoseconds", 1e7],
];

/**
 * Encodes samples of the form [frames, count, labels]. Frames run from the root, each as "name",
 * "name@file:line", or "caller>inlined". Each type is [name, unit, value of one count].
 */
export function encodeProfile(samples, types = cpuTypes) {
  const parts = [];
  const put = (field, value) => parts.push(message([[field, value]]));
  const text = numbering(0, (s) => put(6, Buffer.from(s)));
  text("");
  const numbered = (...values) => message(values.map((value, i) => [i + 1, value]));
  const functionId = numbering(1, (key, id) => {
    const [name, file = ""] = key.split("@");
    put(5, numbered(id, text(name), text(name), text(file)));
  });
  const locationId = numbering(1, (key, id) => {
    const lines = key.split(/(?<=\w)>(?=\w)/).map((frame) => {
      const [, place, line = 0] = /^(.*?)(?::(\d+))?$/s.exec(frame);
      return [4, numbered(functionId(place), Number(line))];
    });
    put(4, message([[1, id], ...lines.reverse()]));
  });
  for (const [name, unit] of types) put(1, numbered(text(name), text(unit)));
  for (const [frames, count, labels = {}] of samples) {
    const stack = (typeof frames === "string" ? frames.split(" ") : frames).map(locationId).reverse();
    const labelFields = Object.entries(labels).map(([key, value]) => [
      3,
      typeof value === "number" ? numbered(text(key), 0, value) : numbered(text(key), text(value)),
    ]);
    put(2, message([[1, stack], [2, types.map(([, , each]) => each * count)], ...labelFields]));
  }
  return zlib.gzipSync(Buffer.concat(parts));
}

/** Stacks like a large service's: about 30 frames of 20,000 functions, sharing long prefixes, with one label. */
export function* serviceSamples(count, seed = 1) {
  let state = seed;
  const random = (n) => {
    state = (state * 48271) % 2147483647;
    return state % n;
  };
  const [functions, sitesEach] = [20_000, 4];
  const frame = (f, line) =>
    `example.com/shop/pkg${f >> 7}.(*Type${f >> 3}).Method${f}@shop/pkg${f >> 7}/file${f >> 3}.go:${line}`;
  const sites = Array.from({ length: functions * sitesEach }, (_, site) => ({
    frame:
      frame(Math.floor(site / sitesEach), 10 + (site % sitesEach)) +
      (random(5) ? "" : `>${frame(random(functions), 5)}`),
    callee: random(functions),
  }));
  for (let i = 0; i < count; i++) {
    const frames = [];
    for (let f = random(4), depth = 15 + random(30); frames.length < depth; ) {
      const strays = random(100) < 4 + frames.length / 3;
      const site = sites[f * sitesEach + (strays ? 1 + random(sitesEach - 1) : 0)];
      frames.push(site.frame);
      f = site.callee;
    }
    yield [frames, 1 + random(6), { route: `/api/${random(50)}` }];
  }
}
