// An ELF file's verdict, with its evidence and what can be done about it.
import type { JSX } from "preact";
import type { FileCheck } from "../core/protocol";
import { override, remove } from "../state/open";
import { baseName } from "../state/words";
import { firstClick } from "../widgets/clicks";
import { Icon } from "../widgets/Icon";
import { EvidenceList } from "./Evidence";
import { verdictIcons } from "./looks";

const sentenceBreak = /(?<=\.) (?=[A-Z])/;

function FileCard({ file }: { file: FileCheck }): JSX.Element {
  const { verdict = "unrelated", summary = "", error, overridden, setAside } = file;
  const [lead, ...rest] = summary.split(sentenceBreak);
  return (
    <li class={`card ${file.tone}`}>
      <div class="row wrap">
        <Icon name={setAside ? "dash" : (verdictIcons[verdict] ?? "dash")} />
        <strong class="grow">{lead}</strong>
        {file.overrideFor.length > 0 && (
          <button type="button" class="button" onClick={firstClick(() => override(file, !overridden))}>
            {overridden ? "Stop using it" : "Use it anyway"}
          </button>
        )}
        {!file.linked && (
          <button
            type="button"
            class="button"
            aria-label={`Remove ${baseName(file.name)}`}
            onClick={firstClick(() => remove({ files: [file.id] }))}
          >
            Remove
          </button>
        )}
      </div>
      {setAside && <p>{setAside}</p>}
      {rest.length > 0 && <p>{rest.join(" ")}</p>}
      {overridden && (
        <p>
          Its symbols are in use on request. Any name may be wrong, and no stack is checked against it. Every export
          says so.
        </p>
      )}
      {error && <p>{error}</p>}
      <EvidenceList evidence={file.evidence} />
    </li>
  );
}

export function FileCards({ files }: { files: FileCheck[] }): JSX.Element {
  return (
    <ul class="cards-list">
      {files.map((file) => (
        <FileCard key={file.id} file={file} />
      ))}
    </ul>
  );
}
