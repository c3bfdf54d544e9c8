export function FindSymbols(): null {
  return null;
}
