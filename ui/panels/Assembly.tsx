import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Instruction } from "../core/protocol";
import { panelArgs } from "../state/answers";
import { chooseFiles } from "../state/chooser";
import { comparing, sizeOf } from "../state/format";
import { useAnswer } from "../state/latest";
import { hasOwnProfile, shownProfiles } from "../state/profiles";
import { updateView, view } from "../state/view";
import { baseName } from "../state/words";
import { files } from "../state/workspace";
import { Select } from "../widgets/Choices";
import { Empty, Loading } from "../widgets/Empty";
import { Grid } from "../widgets/Grid";
import { heatCells, heatColumns, hottest, wantedLine } from "./code";

/** The hottest instruction of the line that the user came from, else of the function's own code, else of all. */
function startingRow(instructions: Instruction[]): number {
  const { selected } = view.value;
  const wanted = wantedLine.value?.selected === selected ? wantedLine.value : null;
  const onWantedLine = ({ line, file = "" }: Instruction): boolean =>
    line === wanted?.line && baseName(file) === baseName(wanted?.file ?? "");
  const inOwnCode = (instruction: Instruction): boolean => instruction.function === selected;
  const anywhere = (): boolean => true;
  for (const qualifies of [onWantedLine, inOwnCode, anywhere]) {
    const row = hottest(instructions.map((instruction) => (qualifies(instruction) ? instruction.heat : undefined)));
    if (row >= 0) return row;
  }
  return 0;
}

/** "4889e5" becomes "48 89 e5". */
const spacedBytes = (hex: string): string => hex.replace(/..\B/g, "$& ");

function Instructions({ instructions }: { instructions: Instruction[] }): JSX.Element {
  const [active, setActive] = useState(() => startingRow(instructions));
  const most = useMemo(
    () => instructions.reduce((max, { heat }) => Math.max(max, heat ? sizeOf(heat.total) : 0), 0),
    [instructions],
  );
  const startsLine = (row: number): boolean =>
    instructions[row].line !== instructions[row - 1]?.line || instructions[row].file !== instructions[row - 1]?.file;
  const cells = (row: number): ComponentChildren[] => {
    const { heat, address, bytes, text, target, file = "", line, source, function: owner } = instructions[row];
    const showsLine = !!line && (startsLine(row) || row === active);
    return [
      ...heatCells(heat, most),
      <span key="address" class="muted">
        {address}
      </span>,
      <span key="text" title={`${bytes}  ${text} ${target ?? ""}`}>
        {text || <span class="muted">{spacedBytes(bytes)}</span>}
        {target && !text.includes(target) && <span class="target"> → {target}</span>}
      </span>,
      showsLine && (
        <span key="line" title={`${owner}\n${file}:${line}`}>
          <span class="muted">{`${baseName(file)}:${line}`}</span> {source}
        </span>
      ),
    ];
  };
  const selectTarget = (row: number): void => {
    const { target } = instructions[row];
    if (target) updateView({ selected: target, box: undefined });
  };
  return (
    <Grid
      label="Assembly"
      class="code"
      columns={[
        ...heatColumns,
        { title: "Address", width: "var(--figure)", numeric: true },
        { title: "Instruction", width: "minmax(0, 1.2fr)" },
        { title: "Source", width: "minmax(0, 1fr)" },
      ]}
      count={instructions.length}
      cells={cells}
      rowClass={(row) => `${instructions[row].heat ? "sampled" : ""} ${startsLine(row) ? "starts-line" : ""}`}
      active={active}
      onActive={setActive}
      onOpen={selectTarget}
    />
  );
}

export function AssemblyPanel(): JSX.Element {
  const { selected } = view.value;
  // Inlined code can lie in several functions. The choice among them holds until the selection changes.
  const [choice, setChoice] = useState({ selected, index: 0 });
  const index = choice.selected === selected ? choice.index : 0;
  const args = selected ? panelArgs({ selected }) : null;
  const answer = useAnswer("assembly", args && { ...args, listing: index }, files.value.length);
  if (!selected)
    return (
      <Empty title="Select a function">Its machine code appears here, with the samples of each instruction.</Empty>
    );
  if (!answer) return <Loading />;
  if (!answer.result) {
    return (
      <Empty title="No machine code to show">
        <p>{answer.error}</p>
        {hasOwnProfile() && (
          <button type="button" class="button" onClick={chooseFiles}>
            Add a binary
          </button>
        )}
      </Empty>
    );
  }
  const { functions, listing } = answer.result;
  const partial = comparing() || shownProfiles().length > 1;
  return (
    <>
      <div class="bar panel-note">
        {functions.length > 1 ? (
          <Select
            label="Function that holds the code"
            choices={functions.map((label, i) => ({ value: String(i), label }))}
            value={String(index)}
            onChange={(value) => setChoice({ selected, index: Number(value) })}
          />
        ) : (
          <span class="clip">{listing.function}</span>
        )}
        <span class="grow clip muted">in {baseName(listing.binary)}</span>
      </div>
      {(listing.note || partial) && (
        <p class="note caveat">
          {listing.note} {partial && "Only the samples of the first profile shown are counted."}
        </p>
      )}
      <Instructions key={`${answer.args.view.selected} ${answer.args.listing}`} instructions={listing.instructions} />
    </>
  );
}
