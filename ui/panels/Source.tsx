import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { HotLine, SourceResult } from "../core/protocol";
import { panelArgs } from "../state/answers";
import { chooseFolder } from "../state/chooser";
import { sizeOf } from "../state/format";
import { useAnswer } from "../state/latest";
import { updateView, view } from "../state/view";
import { baseName } from "../state/words";
import { files } from "../state/workspace";
import { Select } from "../widgets/Choices";
import { Empty, Loading } from "../widgets/Empty";
import { Grid } from "../widgets/Grid";
import { Icon } from "../widgets/Icon";
import { heatCells, heatColumns, wantedLine } from "./code";

/** Longer lines, as in generated code, are cut to this many characters. */
const maxLineLength = 500;

function showAssembly(file: string, line: number): void {
  wantedLine.value = { selected: view.value.selected, file, line };
  updateView({ panel: "assembly" });
}

/** The sampled lines, hottest first, for when the text of their file is not at hand. */
function HotLines({ lines }: { lines: HotLine[] }): JSX.Element {
  const [active, setActive] = useState(0);
  return (
    <Grid
      label="Hot lines"
      class="code"
      columns={[...heatColumns, { title: "Line", width: "minmax(0, 1fr)" }]}
      count={lines.length}
      cells={(row) => [
        ...heatCells(lines[row], sizeOf(lines[0].total)),
        <span key="line" title={lines[row].file}>{`${baseName(lines[row].file)}:${lines[row].line}`}</span>,
      ]}
      active={active}
      onActive={setActive}
      onOpen={(row) => showAssembly(lines[row].file, lines[row].line)}
    />
  );
}

function Text({ source: { file, lines }, text }: { source: SourceResult; text: string[] }): JSX.Element {
  const own = useMemo(() => lines.filter((line) => line.file === file), [lines, file]);
  const byLine = useMemo(() => new Map(own.map((line) => [line.line, line])), [own]);
  const [hottestLine] = own;
  const [active, setActive] = useState(hottestLine.line - 1);
  return (
    <Grid
      label="Source"
      class="code"
      columns={[
        ...heatColumns,
        { title: "Line", width: "56px", numeric: true },
        { title: "Source", width: "minmax(0, 1fr)" },
      ]}
      count={text.length}
      cells={(row) => [
        ...heatCells(byLine.get(row + 1), sizeOf(hottestLine.total)),
        <span key="n" class="muted">
          {row + 1}
        </span>,
        text[row].slice(0, maxLineLength),
      ]}
      rowClass={(row) => (byLine.has(row + 1) ? "sampled" : "")}
      active={active}
      onActive={setActive}
      onOpen={(row) => showAssembly(file, row + 1)}
    />
  );
}

export function SourcePanel(): JSX.Element {
  const { selected } = view.value;
  const chosen = useSignal("");
  const args = selected ? panelArgs({ selected }) : null;
  const answer = useAnswer("source", args && { ...args, file: chosen.value }, files.value.length);
  if (!selected)
    return <Empty title="Select a function">Its lines appear here, each with its share of the samples.</Empty>;
  if (!answer) return <Loading />;
  const source = answer.result;
  if (!source) return <Empty title="No source to show">{answer.error}</Empty>;
  const { lines, file, found, text } = source;
  if (!lines.length) {
    return (
      <Empty title="No line numbers">
        The view has none for this frame. A binary with debug information would give them.
      </Empty>
    );
  }
  // A file that lacks a sampled line is another version than the one that was compiled.
  const outdated = text && lines.some((line) => line.file === file && line.line > text.length);
  const names = [...new Set(lines.map((line) => line.file))];
  const caption = found ?? `Drop ${baseName(file) || "the source"}, or a folder that holds it, to see the code.`;
  const key = `${answer.args.view.selected} ${file}`;
  return (
    <>
      <div class="bar panel-note">
        {names.length > 1 && (
          <Select
            label="File"
            choices={names.map((value) => ({ value, label: baseName(value) }))}
            value={file}
            onChange={(value) => {
              chosen.value = value;
            }}
          />
        )}
        <span class="grow clip" title={file}>
          {outdated ? (
            <span class="note warn">
              <Icon name="warning" /> {found} is too short to be the file that was compiled.
            </span>
          ) : (
            caption
          )}
        </span>
        {found && !outdated ? (
          <span class="muted roomy">Double-click a line for its instructions</span>
        ) : (
          <button type="button" class="link" onClick={chooseFolder}>
            Choose a folder
          </button>
        )}
      </div>
      {text && !outdated ? <Text key={key} source={source} text={text} /> : <HotLines key={key} lines={lines} />}
    </>
  );
}
