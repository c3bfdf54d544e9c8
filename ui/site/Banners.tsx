export function Banners(): null {
  return null;
}
