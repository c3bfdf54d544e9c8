import { IDBFactory } from "fake-indexeddb";
import { beforeEach, vi } from "vitest";

beforeEach(() => {
  vi.stubGlobal("indexedDB", new IDBFactory());
  localStorage.clear();
  history.pushState(null, "", "/");
});
