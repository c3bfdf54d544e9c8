import { computed, effect, signal } from "@preact/signals";

const storageKey = "trueflame.theme";
const systemQuery = matchMedia("(prefers-color-scheme: dark)");
const systemDark = signal(systemQuery.matches);
systemQuery.addEventListener("change", () => {
  systemDark.value = systemQuery.matches;
});

/** Storage throws where the user has turned it off. The choice then lasts for this visit. */
function withStorage<T>(use: (storage: Storage) => T): T | null {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const chosen = signal(withStorage((storage) => storage.getItem(storageKey)));

export const dark = computed(() => (chosen.value ? chosen.value === "dark" : systemDark.value));

/** Choosing what the system has goes back to following it. */
export function toggleTheme(): void {
  const theme = dark.value ? "light" : "dark";
  chosen.value = dark.value === systemDark.value ? theme : null;
  withStorage((storage) => (chosen.value ? storage.setItem(storageKey, theme) : storage.removeItem(storageKey)));
}

effect(() => {
  document.documentElement.style.colorScheme = dark.value ? "dark" : "light";
});
