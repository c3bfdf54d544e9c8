import { fetchCore, viewerTemplate } from "../core/assets";
import { callVisibly } from "../state/activity";
import { showError } from "../state/errors";
import { shownProfiles } from "../state/profiles";
import { view } from "../state/view";
import { baseName } from "../state/words";
import { audited, profiles } from "../state/workspace";
import { type Format, formats } from "./formats";
import { screenOf } from "./screen";

/** Compressing happens on this thread, so it is given a little at a time. */
const sliceSize = 256 * 1024;

async function gzippedCore(): Promise<Blob> {
  const core = await (await fetchCore("whole")).blob();
  const { readable, writable } = new CompressionStream("gzip");
  const gzipped = new Response(readable).blob();
  const writer = writable.getWriter();
  for (let at = 0; at < core.size; at += sliceSize)
    await writer.write(await core.slice(at, at + sliceSize).arrayBuffer());
  await writer.close();
  return gzipped;
}

/** Drawing the SVG export keeps its title, legend and caveats in the picture. */
async function rasterized(svg: Blob): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const bitmap = await createImageBitmap(image); // unlike a canvas, this paints on another thread
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
  return canvas.convertToBlob({ type: "image/png" });
}

export async function exportBlob(id: string): Promise<Blob> {
  const format = formats.find((f) => f.id === id);
  if (!format) throw new Error(`There is no format "${id}". Use ${formats.map((f) => f.id).join(", ")}.`);
  await audited();
  const [template, core] = id === "html" ? await Promise.all([viewerTemplate(), gzippedCore()]) : [];
  const files = core && [{ key: "core", name: "core", blob: core }];
  const shown = view.value;
  const forPixels = id === "png";
  const written = forPixels ? "svg" : id;
  const screen = written === "svg" ? { ...(await screenOf(shown)), forPixels } : undefined;
  const args = { view: shown, format: written, template, screen };
  const [{ blob }] = (await callVisibly("Exporting", "export", args, { files })).files;
  return forPixels ? rasterized(new Blob([blob], { type: "image/svg+xml" })) : new Blob([blob], { type: format.type });
}

export async function download(format: Format): Promise<void> {
  try {
    const name = profiles.value.find((p) => p.id === shownProfiles()[0])?.name ?? "profile";
    const anchor = document.createElement("a");
    anchor.download = baseName(name).replace(/(\.(pb|gz|pprof|prof|out|txt|data))+$/, "") + format.extension;
    anchor.href = URL.createObjectURL(await exportBlob(format.id));
    anchor.click();
    setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
  } catch (error) {
    showError(error);
  }
}
