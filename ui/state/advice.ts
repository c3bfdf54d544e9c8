// What to say when a page cannot read a server.

/** Makes text one word in a POSIX shell and in PowerShell. It is a URL, so a quote can be spelled another way. */
export function quoted(url: string): string {
  return /^[\w:/.-]+$/.test(url) ? url : `'${url.replaceAll("'", "%27")}'`;
}

/** A browser hides whether a request failed or its reply was withheld. */
export const corsAdvice =
  "It may be down, or it sends no CORS headers, without which a page may not read its replies. Most send none. " +
  "This command needs none:";
