// Small values in web storage, which a browser may deny altogether. "session" lasts as long as the tab.

type Lifetime = "local" | "session";

export function readSetting(lifetime: Lifetime, name: string): string {
  try {
    return window[`${lifetime}Storage`].getItem(`trueflame:${name}`) ?? "";
  } catch {
    return "";
  }
}

export function writeSetting(lifetime: Lifetime, name: string, value: string): void {
  try {
    window[`${lifetime}Storage`].setItem(`trueflame:${name}`, value);
  } catch {
    // Without storage the page only forgets.
  }
}
