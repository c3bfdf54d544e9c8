export function StartExtras(): null {
  return null;
}
