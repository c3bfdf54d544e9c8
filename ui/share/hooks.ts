// What window.trueflame offers of sharing. The code is loaded when first used.

export async function exportAs(format: string): Promise<Blob> {
  return (await import("./exports")).exportBlob(format);
}

export async function link(): Promise<string> {
  const { makeLink, defaultChoices } = await import("./links");
  return (await makeLink(defaultChoices)).url;
}
