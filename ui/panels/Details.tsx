// The side panel: the selection's figures and stack or, with none, the hottest path.
import type { JSX } from "preact";
import type { StackEntry, WeighedFrame } from "../core/protocol";
import { filtersFor, frameMenu } from "../flame/frameMenu";
import { HeatTable } from "../flame/HeatTable";
import { changeShade, frameShade } from "../flame/palette";
import { Swatch } from "../flame/Swatch";
import { detail, summary, viewError } from "../state/answers";
import { byline, comparing, headline, partOf } from "../state/format";
import { filterFrame, reveal, revealFrame, select } from "../state/selection";
import { Loading } from "../widgets/Empty";
import { Icon, IconButton } from "../widgets/Icon";
import { MenuButton } from "../widgets/Menu";

export function shadeOf(frame: WeighedFrame): number {
  return comparing() ? changeShade(frame.total, frame.noise) : frameShade(frame);
}

function Stack({ label, entries }: { label: string; entries: StackEntry[] }): JSX.Element {
  return (
    <ol class="stack" aria-label={label}>
      {entries.map((entry) => (
        <li key={entry.depth}>
          <button
            type="button"
            title={`${entry.name}\n${headline(entry.total, "boxes")}`}
            onClick={() => reveal(entry.name, entry)}
          >
            <Swatch shade={shadeOf(entry)} />
            <span class={entry.inlined ? "grow clip inlined" : "grow clip"}>{entry.short}</span>
            {entry.suspect > 0 && <Icon name="warning" />}{" "}
            <span class="muted number">{byline(entry.total, "boxes")}</span>
          </button>
        </li>
      ))}
    </ol>
  );
}

/** The first few filters have buttons of their own. The rest are in the menu. */
const filterButtons = 3;

function Heading({ name, short }: { name: string; short: string }): JSX.Element {
  return (
    <div class="details-head">
      <h2 title={name}>{short}</h2>
      <IconButton icon="cross" label="Clear the selection" onClick={() => select(undefined)} />
    </div>
  );
}

interface SelectionProps {
  frame: WeighedFrame;
  /** From the selected box to the root. It is empty if a frame is selected but none of its boxes. */
  stack: StackEntry[];
  inverted?: boolean;
}

function Selection({ frame, stack, inverted }: SelectionProps): JSX.Element {
  const [box] = stack;
  return (
    <>
      <Heading name={frame.name} short={frame.short} />
      {frame.name !== frame.short && <p class="details-path">{frame.name}</p>}
      {frame.file && frame.file !== frame.name && <p class="details-path">{frame.file}</p>}
      {box?.suspect > 0 && (
        <p class="note warn">
          <Icon name="warning" /> Suspect in {partOf(box.suspect, "boxes")} of this box. See Checks.
        </p>
      )}
      {box && <HeatTable caption={box.inlined ? "This box (inlined)" : "This box"} heat={box} figure="boxes" />}
      <HeatTable caption="All its boxes" heat={frame} figure="table" />
      {frame.noise && <p class="muted">The change is within sampling noise.</p>}
      <div class="details-actions">
        {filtersFor(frame)
          .slice(0, filterButtons)
          .map(({ kind, label, hint }) => (
            <button key={kind} type="button" class="button" title={hint} onClick={() => filterFrame(kind, frame.name)}>
              {label}
            </button>
          ))}
        <MenuButton class="icon-button" label="More actions" items={() => frameMenu(frame)}>
          <Icon name="more" />
        </MenuButton>
      </div>
      <h3>Stack</h3>
      {box ? (
        <Stack label="Stack" entries={inverted ? stack.toReversed() : stack} />
      ) : (
        <button type="button" class="link" onClick={() => revealFrame(frame.name)}>
          Go to its heaviest box
        </button>
      )}
    </>
  );
}

function Content(): JSX.Element | null {
  const answer = detail.value;
  if (viewError.value) return null; // the last answer is of another view, and no newer one will come
  if (!answer) return <Loading />;
  if (!answer.result) return null;
  const { frame, stack } = answer.result;
  const { selected, inverted } = answer.args.view;
  if (frame) return <Selection frame={frame} stack={stack} inverted={inverted} />;
  if (selected) {
    return (
      <>
        <Heading name={selected} short="Selection" />
        <p class="muted details-path">
          {selected} is not in this view{summary.value?.loss.folded && ", unless it lies in [other]"}.
        </p>
      </>
    );
  }
  return (
    <>
      <h2>Hottest path</h2>
      <p class="muted">The widest box at each level. Select any frame to see its figures.</p>
      <Stack label="Hottest path" entries={stack.toReversed()} />
    </>
  );
}

export function Details(): JSX.Element {
  return (
    <section class="details" aria-label="Details">
      <Content />
    </section>
  );
}
