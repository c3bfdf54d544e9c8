// What the browser keeps of past sessions. docs/sharing.md describes the layout,
// which every later release must still open.
import { standalone } from "../core/assets";
import type { JournalStep, View } from "../core/protocol";
import type { Input, NamedBlob } from "../worker/messages";

/** The format that is written. Builds under v/ share the database, so one that is not known is left alone. */
export const format = 2;
const journalFormat = 1;

export interface StoredSession {
  format: number;
  id: string;
  /** Milliseconds since 1970. */
  time: number;
  /** The names of its profiles and of its binaries. */
  profiles: string[];
  binaries: string[];
  bytes: number;
  view: View;
  /** The keys of what it has in the store "steps": its files or, in format 1, its requests. */
  steps: string[];
  /** The workspace's description. Format 1 has none. */
  description?: string;
  /** Whether it is still all that the address which opened it names. */
  asNamed?: boolean;
}

/** A request as format 1 stored it. */
interface StoredStep extends Omit<JournalStep, "keys"> {
  files: (NamedBlob & { inFolder?: boolean })[];
}

export interface Loaded {
  record: StoredSession;
  /** Those that are still there. */
  files: Input[];
  /** Set in place of a description, for format 1. */
  journal?: JournalStep[];
}

const maxSessions = 12;
export const maxBytes = 2 ** 30;

function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

let database: Promise<IDBDatabase> | undefined;

function openDatabase(): Promise<IDBDatabase> {
  const request = indexedDB.open("trueflame");
  request.onupgradeneeded = () => {
    request.result.createObjectStore("sessions", { keyPath: "id" });
    request.result.createObjectStore("steps");
  };
  return result(request);
}

/** Runs work in one transaction, and resolves once that is committed. */
async function transact<T>(
  mode: IDBTransactionMode,
  work: (sessions: IDBObjectStore, steps: IDBObjectStore) => Promise<T>,
): Promise<T> {
  database ??= openDatabase();
  const transaction = (await database).transaction(["sessions", "steps"], mode);
  const committed = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const [value] = await Promise.all([
    work(transaction.objectStore("sessions"), transaction.objectStore("steps")),
    committed,
  ]);
  return value;
}

async function newestFirst(sessions: IDBObjectStore): Promise<StoredSession[]> {
  return (await result<StoredSession[]>(sessions.getAll())).sort((a, b) => b.time - a.time);
}

/** Removes the sessions that keep rejects, and every file that is then unused. */
async function prune(
  sessions: IDBObjectStore,
  steps: IDBObjectStore,
  keep: (session: StoredSession, index: number) => boolean,
): Promise<void> {
  const used = new Set<IDBValidKey>();
  for (const [index, session] of (await newestFirst(sessions)).entries()) {
    if (!keep(session, index)) sessions.delete(session.id);
    else for (const key of session.steps) used.add(key);
  }
  for (const key of await result(steps.getAllKeys())) if (!used.has(key)) steps.delete(key);
}

const isKnown = (record?: StoredSession): record is StoredSession =>
  record?.format === format || record?.format === journalFormat;

export async function list(): Promise<StoredSession[]> {
  return (await transact("readonly", newestFirst)).filter(isKnown);
}

/** Stores a session, copying only the files that are new, and makes room by dropping the oldest. */
export function save(record: Omit<StoredSession, "format" | "steps" | "bytes">, files: Input[]): Promise<void> {
  return transact("readwrite", async (sessions, steps) => {
    const stored = new Set(await result(steps.getAllKeys()));
    for (const file of files) if (!stored.has(file.key)) steps.put(file, file.key);
    const bytes = files.reduce((sum, file) => sum + file.blob.size, 0);
    sessions.put({ ...record, format, bytes, steps: files.map((file) => file.key) } satisfies StoredSession);
    let total = 0;
    await prune(sessions, steps, (other, index) => {
      total += other.bytes;
      return index < maxSessions && total <= maxBytes;
    });
  });
}

/** Does nothing if the session has been forgotten meanwhile. */
export function saveView(id: string, view: View): Promise<void> {
  return transact("readwrite", async (sessions) => {
    const record = await result<StoredSession | undefined>(sessions.get(id));
    if (record) sessions.put({ ...record, view });
  });
}

export function load(id: string): Promise<Loaded | null> {
  return transact("readonly", async (sessions, steps) => {
    const record = await result<StoredSession | undefined>(sessions.get(id));
    if (!isKnown(record)) return null;
    const values = await Promise.all(record.steps.map((key) => result<unknown>(steps.get(key))));
    if (record.format === journalFormat) return asJournal(record, values as StoredStep[]);
    return { record, files: values.filter(Boolean) as Input[] };
  });
}

/** Gives the files of format 1 the keys that they lack. */
function asJournal(record: StoredSession, steps: StoredStep[]): Loaded {
  const filesByStep = steps.map(({ files }, step) =>
    files.map((file, i) => ({ ...file, key: `${record.steps[step]}-${i}` })),
  );
  const journal = steps.map(({ op, args }, step) => ({ op, args, keys: filesByStep[step].map((file) => file.key) }));
  return { record, files: filesByStep.flat(), journal };
}

/** Takes the stored copy of each file that has one. The file on the disk may have changed since, but its copy has not. */
export async function withStoredCopies(files: Input[]): Promise<Input[]> {
  if (standalone) return files;
  const copyOf = async (steps: IDBObjectStore, file: Input) =>
    (await result<Input | undefined>(steps.get(file.key))) ?? file;
  return transact("readonly", (_, steps) => Promise.all(files.map((file) => copyOf(steps, file)))).catch(() => files);
}

/** Forgets one session, or all. */
export function forget(id?: string): Promise<void> {
  return transact("readwrite", (sessions, steps) => prune(sessions, steps, (session) => !!id && session.id !== id));
}
