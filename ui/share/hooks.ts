export function exportAs(format: string): Promise<Blob> {
  return Promise.reject(new Error(`${format} cannot be exported yet`));
}

export function link(): Promise<string> {
  return Promise.reject(new Error("links cannot be made yet"));
}
