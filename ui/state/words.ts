// Numbers and names as text, where no unit is involved.

export function count(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(n: number, noun: string): string {
  return `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function percent(fraction: number): string {
  if (!fraction || !Number.isFinite(fraction)) return "0%";
  if (fraction > 0 && fraction < 0.00005) return "<0.01%";
  if (Math.abs(fraction - 1) < 1e-9) return "100%";
  const decimals = Math.abs(fraction) < 0.01 ? 2 : 1;
  return `${(100 * fraction).toFixed(decimals)}%`;
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Gives "a, b, c and 2 more". */
export function listed(names: string[], most: number): string {
  const first = names.slice(0, most).join(", ");
  return names.length > most ? `${first} and ${names.length - most} more` : first;
}
