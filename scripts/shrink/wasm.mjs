// The parts of WebAssembly's binary format that the other files here share.

export const sectionId = { custom: 0, import: 2, function: 3, memory: 5, export: 7, element: 9, code: 10, data: 11 };
export const opcode = {
  unreachable: 0x00,
  block: 0x02,
  loop: 0x03,
  if: 0x04,
  else: 0x05,
  end: 0x0b,
  br: 0x0c,
  brIf: 0x0d,
  brTable: 0x0e,
  return: 0x0f,
  call: 0x10,
  callIndirect: 0x11,
  drop: 0x1a,
  localGet: 0x20,
  localSet: 0x21,
  localTee: 0x22,
  globalGet: 0x23,
  globalSet: 0x24,
  i32Store: 0x36,
  i64Store: 0x37,
  i32Store8: 0x3a,
  i32Const: 0x41,
  i64Const: 0x42,
  i32Eqz: 0x45,
  i32Add: 0x6a,
  i32Sub: 0x6b,
};
/** The type of a block that leaves no value. */
export const noResult = 0x40;
/** The global that holds Go's stack pointer, and the local in which a function has a copy. */
export const [spGlobal, spLocal] = [0, 1];

/** The magic number and the version. */
const preamble = Buffer.from("\0asm\x01\0\0\0");

export class Reader {
  at = 0;

  /** @param {Buffer} buffer */
  constructor(buffer) {
    this.buffer = buffer;
  }

  get done() {
    return this.at >= this.buffer.length;
  }

  byte() {
    if (this.done) throw new Error(`the input ends early, at byte ${this.at}`);
    return this.buffer[this.at++];
  }

  /** Reads unsigned LEB128. It also steps over a signed number, and reads one that is not negative. */
  number() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** Reads a length, and that many bytes. */
  sized() {
    const length = this.number();
    this.at += length;
    return this.buffer.subarray(this.at - length, this.at);
  }

  /** @type {<T>(readItem: () => T) => T[]} Reads a count, and that many items. */
  vector(readItem) {
    return Array.from({ length: this.number() }, readItem);
  }

  /** @type {(what: string, ...bytes: number[]) => void} */
  expect(what, ...bytes) {
    if (bytes.some((byte) => this.byte() !== byte)) throw new Error(`expected ${what} before byte ${this.at}`);
  }

  /** @type {(...bytes: number[]) => boolean} Reads these bytes if they come next, and else none. */
  skips(...bytes) {
    const comeNext = bytes.every((byte, i) => this.buffer[this.at + i] === byte);
    if (comeNext) this.at += bytes.length;
    return comeNext;
  }

  /** @type {(start: number) => Buffer} The bytes read since start. */
  since(start) {
    return this.buffer.subarray(start, this.at);
  }
}

/** @type {(value: number) => Buffer} Unsigned LEB128. */
export function number(value) {
  const bytes = [];
  for (; value >= 128; value >>>= 7) bytes.push((value & 127) | 128);
  return Buffer.from([...bytes, value]);
}

/** @type {(value: number) => Buffer} Signed LEB128, of a value that is not negative. */
export function signed(value) {
  const bytes = [];
  for (; value >= 64; value >>>= 7) bytes.push((value & 127) | 128);
  return Buffer.from([...bytes, value]);
}

/** @type {(value: number) => number[]} */
export const i32Const = (value) => [opcode.i32Const, ...signed(value)];

/** @type {(bytes: Buffer) => Buffer} */
export const sized = (bytes) => Buffer.concat([number(bytes.length), bytes]);

/** @type {(items: Buffer[]) => Buffer} */
export const vector = (items) => Buffer.concat([number(items.length), ...items]);

/** @typedef {{ id: number, bytes: Buffer }} Section */

/** @type {(module: Buffer) => Section[]} */
export function readSections(module) {
  const reader = new Reader(module);
  reader.expect("a WebAssembly module", ...preamble);
  const sections = [];
  while (!reader.done) sections.push({ id: reader.byte(), bytes: reader.sized() });
  return sections;
}

/** @type {(sections: Section[]) => Buffer} */
export const writeSections = (sections) =>
  Buffer.concat([preamble, ...sections.flatMap(({ id, bytes }) => [Buffer.of(id), sized(bytes)])]);
