import { type Frame, FrameKind, type View } from "../core/protocol";
import { copyText } from "../state/errors";
import { filterFrame, frameFilters } from "../state/selection";
import { updateView, view } from "../state/view";
import type { MenuItem } from "../widgets/Menu";

/** What can be done with a frame, wherever it is shown. */
export function frameMenu({ name, kind }: Frame): MenuItem[] {
  if (kind >= FrameKind.truncated) return [];
  const box = view.value.selected === name ? view.value.box : undefined;
  const show = (patch: View) => (): void => updateView({ selected: name, box, ...patch });
  return [
    ...frameFilters.map(({ kind, label, hint, key }) => ({ label, hint, key, run: () => filterFrame(kind, name) })),
    "separator",
    { label: "Callers and callees", key: "c", run: show({ tab: "neighbours" }) },
    { label: "Source", key: "s", run: show({ panel: "source" }) },
    { label: "Assembly", key: "a", run: show({ panel: "assembly" }) },
    "separator",
    { label: "Copy name", run: () => copyText(name) },
  ];
}
