export function ShareControls(): null {
  return null;
}
