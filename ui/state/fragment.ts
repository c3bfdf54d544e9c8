// The URL fragment: one URLSearchParams string, of which each writer changes only its own parameters.

export function readFragment(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}

/** Sets parameters; null removes one. "push" makes a step that Back undoes. */
export function writeFragment(changes: Record<string, string | string[] | null>, step: "push" | "replace"): void {
  const params = readFragment();
  for (const [name, values] of Object.entries(changes)) {
    params.delete(name);
    for (const value of [values ?? []].flat()) params.append(name, value);
  }
  const version = params.get("v") ?? "1";
  params.delete("v");
  const rest = params.toString();
  const hash = rest && `#${new URLSearchParams({ v: version })}&${rest}`;
  if (hash === location.hash) return;
  history[step === "push" ? "pushState" : "replaceState"](null, "", location.href.split("#")[0] + hash);
}
