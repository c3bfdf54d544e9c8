import { effect, type Signal } from "@preact/signals";

/** An element's size in CSS pixels, and the number of device pixels to each of them. */
export interface Surface {
  width: number;
  height: number;
  ratio: number;
}

export const unmeasured: Surface = { width: 0, height: 0, ratio: 1 };

/** Keeps a signal at an element's size and the screen's density, until the returned function is called. */
export function watchSurface(element: HTMLElement, surface: Signal<Surface>): () => void {
  const measure = (): void => {
    const { clientWidth: width, clientHeight: height } = element;
    const ratio = devicePixelRatio;
    const known = surface.peek();
    if (width !== known.width || height !== known.height || ratio !== known.ratio)
      surface.value = { width, height, ratio };
  };
  const listening = new AbortController();
  // A media query can watch only one density, so each change needs a new query.
  const watchDensity = (): void => {
    measure();
    const options = { once: true, signal: listening.signal };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchDensity, options);
  };
  watchDensity();
  const observer = new ResizeObserver(measure);
  observer.observe(element);
  return () => {
    listening.abort();
    observer.disconnect();
  };
}

/** Paints, at most once a frame, whenever a signal that `describe` reads has changed. */
export function eachFrame<T>(describe: () => T | undefined, paint: (scene: T) => void): () => void {
  let frame = 0;
  let scene: T | undefined;
  const stop = effect(() => {
    scene = describe();
    const scheduled = frame !== 0;
    if (!scene || scheduled) return;
    frame = requestAnimationFrame(() => {
      frame = 0;
      if (scene) paint(scene);
    });
  });
  return () => {
    stop();
    cancelAnimationFrame(frame);
  };
}
