// Why the names and the stacks can be trusted, or cannot. What needs attention comes first.
import type { JSX } from "preact";
import { chooseFiles } from "../app/FileInputs";
import { profileName } from "../app/Profiles";
import type { Evidence, Mapping } from "../core/report";
import { baseName, percent } from "../state/format";
import { override } from "../state/open";
import {
  type Binary,
  binaries,
  findings,
  hasOwnProfile,
  mappings,
  notes,
  profilesInView,
  wanted,
  wantedFile,
} from "../state/trust";
import { files, report } from "../state/workspace";
import { Icon, type IconName } from "../widgets/Icon";
import { code, Page, Table } from "../widgets/Page";
import { Findings } from "./Findings";
import { FindSymbols } from "./FindSymbols";
import { verdictLooks } from "./TrustBar";

const outcomeIcons: Record<Evidence["outcome"], IconName> = { holds: "check", fails: "cross", silent: "dash" };

function EvidenceList({ evidence = [] }: { evidence?: Evidence[] }): JSX.Element {
  return (
    <ul class="evidence">
      {evidence.map(({ check, outcome, detail }, i) => (
        <li key={i} class={outcome}>
          <Icon name={outcomeIcons[outcome]} />
          <span class="evidence-check">
            {check.replace("-id", " ID").replace("-", " ")}
            <span class="unseen"> {outcome}: </span>
          </span>
          <span>{detail}</span>
        </li>
      ))}
    </ul>
  );
}

function BinaryCard({ binary }: { binary: Binary }): JSX.Element {
  const { name, verdict = "unrelated", summary, error, evidence, overridden, index } = binary;
  const { icon, tone, says } = verdictLooks[verdict];
  const [lead, ...rest] = (summary ?? `${name} ${says}`).split(/(?<=\.) (?=[A-Z])/);
  return (
    <li class={`card ${error && tone !== "bad" ? "warn" : tone}`}>
      <div class="row">
        <Icon name={icon} />
        <strong class="grow">{lead}</strong>
        {verdict === "mismatch" && hasOwnProfile() && (
          <button type="button" class="button" onClick={() => override(index, !overridden)}>
            {overridden ? "Stop using it" : "Use it anyway"}
          </button>
        )}
      </div>
      {rest.length > 0 && <p>{rest.join(" ")}</p>}
      {overridden && <p>Its symbols are in use at your wish, so any name may be wrong. Every export says so.</p>}
      {error && <p>{error}</p>}
      <EvidenceList evidence={evidence} />
    </li>
  );
}

function pathOf(m: Mapping): string {
  return (m.path || m.start) + (profilesInView.value.length > 1 ? ` in ${profileName(m.profile)}` : "");
}

function MappingRow({ mapping: m }: { mapping: Mapping }): JSX.Element {
  const looks = m.verdict && verdictLooks[m.verdict];
  const line = (
    <>
      <span class="number">{percent(m.share)}</span>
      <span class="grow clip" title={`${m.path} ${m.start}–${m.limit}`}>
        {pathOf(m)}
      </span>
      {looks && m.file !== undefined ? (
        <span class={`trust-item ${looks.tone}`}>
          <Icon name={looks.icon} />
          {baseName(files.value[m.file].name)}: {m.verdict}
          {m.overridden && ", used anyway"}
        </span>
      ) : (
        <span class="muted">{m.unnamedShare ? "no file" : "no file; names as recorded"}</span>
      )}
    </>
  );
  if (!m.evidence?.length) return <div class="mapping">{line}</div>;
  return (
    <details open={m.verdict !== "mismatch" && mappings.value[0] === m}>
      <summary class="mapping">{line}</summary>
      <EvidenceList evidence={m.evidence} />
    </details>
  );
}

function Wanted(): JSX.Element | null {
  if (!wanted.value.length) return null;
  return (
    <>
      <div class="row">
        <h3 class="grow">Files still wanted</h3>
        <FindSymbols />
        {hasOwnProfile() && (
          <button type="button" class="button" onClick={chooseFiles}>
            Add binaries
          </button>
        )}
      </div>
      <Table
        label="Files still wanted"
        headings={["Unnamed", "Path", "Build ID"]}
        rows={wanted.value.map((m) => [percent(m.unnamedShare), wantedFile(m, pathOf(m)), code(m.buildId)])}
      />
    </>
  );
}

/** A folder can hold thousands of binaries that have nothing to do with the profile. */
const maxOthers = 50;

export function Checks(): JSX.Element {
  const alarming = binaries.value.filter((b) => b.verdict === "mismatch" || b.error);
  const others = binaries.value.filter((b) => !alarming.includes(b) && !mappings.value.some((m) => m.file === b.index));
  const cards = (list: Binary[]): JSX.Element => (
    <ul class="cards-list">
      {list.map((binary) => (
        <BinaryCard key={binary.index} binary={binary} />
      ))}
    </ul>
  );
  const infos = findings.value.filter((f) => f.severity === "info").length;
  return (
    <Page label="Checks">
      {cards(alarming)}
      <Findings only="alarms" />
      {notes.value.map(({ profile, text }, i) => (
        <p key={i} class="note">
          <Icon name="info" /> {profileName(profile)}: {text}
        </p>
      ))}
      <Wanted />
      <h3>Mappings, by share of samples</h3>
      {!mappings.value.length && <p class="muted">The profile records none, so its names are shown as recorded.</p>}
      <div class="mappings">
        {mappings.value.map((mapping, i) => (
          <MappingRow key={i} mapping={mapping} />
        ))}
      </div>
      {!report.value?.audited && <p class="muted">The stacks have not been checked yet.</p>}
      {infos > 0 && <h3>For information</h3>}
      <Findings only="info" />
      {others.length > 0 && (
        <h3>Other files{others.length > maxOthers && ` (the first ${maxOthers} of ${others.length})`}</h3>
      )}
      {cards(others.slice(0, maxOthers))}
    </Page>
  );
}
