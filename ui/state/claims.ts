// Which tab may write a stored session. A claim is a Web Lock, which ends with its page.

const claims = new Map<string, Promise<boolean>>();

/** After a reload, the page before may take a moment to let go. */
const patience = 500;

/** Claims a session for as long as this page lives, and tells whether that worked. */
export function claim(id: string): Promise<boolean> {
  // Plain http has no locks.
  if (!navigator.locks) return Promise.resolve(true);
  const claimed =
    claims.get(id) ??
    new Promise<boolean>((resolve) => {
      const hold = (): Promise<never> => new Promise(() => resolve(true));
      navigator.locks.request(`trueflame ${id}`, { signal: AbortSignal.timeout(patience) }, hold).catch(() => {
        claims.delete(id);
        resolve(false);
      });
    });
  claims.set(id, claimed);
  return claimed;
}
