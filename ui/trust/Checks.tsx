// Why the names and the stacks can be trusted, or cannot. What needs attention comes first.
import type { JSX } from "preact";
import type { FileCheck } from "../core/protocol";
import { profileName } from "../state/profiles";
import { checks } from "../state/trust";
import { Loading } from "../widgets/Empty";
import { Icon } from "../widgets/Icon";
import { Page } from "../widgets/Page";
import { FileCards } from "./FileCards";
import { Findings } from "./Findings";
import { Mappings, Wanted } from "./Mappings";
import { StatementItem } from "./TrustBar";

/** A folder can hold thousands of binaries that have nothing to do with the profile. */
const maxCards = 50;

function QuietFiles({ title, files }: { title: string; files: FileCheck[] }): JSX.Element | null {
  if (!files.length) return null;
  return (
    <>
      <h3>
        {title}
        {files.length > maxCards && ` (the first ${maxCards} of ${files.length})`}
      </h3>
      <FileCards files={files.slice(0, maxCards)} />
    </>
  );
}

export function Checks(): JSX.Element {
  if (!checks.value) return <Loading />;
  const { trust, files, mappings, findings, notes } = checks.value;
  const infos = findings.filter((f) => f.severity === "info");
  return (
    <Page label="Checks">
      <FileCards files={files.filter((f) => f.alarming)} />
      <Findings findings={findings.filter((f) => f.severity !== "info")} />
      {/* The trust bar clips these in a narrow window. */}
      <div class="statements">
        {trust.statements.map((statement, i) => (
          <StatementItem key={i} statement={statement} />
        ))}
      </div>
      {notes.map(({ profile, text }, i) => (
        <p key={i} class="note">
          <Icon name="info" /> {profileName(profile)}: {text}
        </p>
      ))}
      <Wanted mappings={mappings} multifiles={checks.value.multifiles} />
      <Mappings mappings={mappings} />
      {infos.length > 0 && <h3>For information</h3>}
      <Findings findings={infos} />
      <QuietFiles title="Files" files={files.filter((f) => !f.alarming && !f.setAside)} />
      <QuietFiles title="Set aside" files={files.filter((f) => !f.alarming && f.setAside)} />
    </Page>
  );
}
