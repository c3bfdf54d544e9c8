import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import logo from "../../static/icon.svg";
import { chooseFiles, chooseFolder } from "../app/FileInputs";
import { assetUrl, standalone, version } from "../core/assets";
import { showError } from "../state/errors";
import { baseName } from "../state/format";
import { offer, openFiles, showProfiles } from "../state/open";
import { dark, toggleTheme } from "../state/theme";
import { files, report } from "../state/workspace";
import { Icon } from "../widgets/Icon";
import { lazy } from "../widgets/lazy";
import { StartExtras } from "./StartExtras";

const Findings = lazy(async () => (await import("../trust/Findings")).Findings);

interface Example {
  id: string;
  title: string;
  about: string;
  files: string[];
}

const examples = signal<Example[]>([]);

async function fetchExample(path: string): Promise<Response> {
  const response = await fetch(assetUrl(`examples/${path}`));
  if (!response.ok) throw new Error(`The example ${path} could not be loaded: the site answered ${response.status}.`);
  return response;
}

async function openExample(example: Example): Promise<void> {
  const inputs = example.files.map(async (path) => ({
    name: baseName(path),
    blob: await (await fetchExample(path)).blob(),
  }));
  await openFiles(await Promise.all(inputs));
  if (offer.value?.together) await showProfiles(offer.value.after, offer.value.before);
}

function Examples(): JSX.Element {
  useEffect(() => {
    fetchExample("examples.json")
      .then(async (response) => {
        examples.value = await response.json();
      })
      .catch(() => {}); // a site may be hosted without them
  }, []);
  return (
    <section class="examples" aria-label="Examples">
      {examples.value.length > 0 && <h2>Or open an example</h2>}
      {examples.value.map((example) => (
        <button key={example.id} type="button" class="example" onClick={() => openExample(example).catch(showError)}>
          <strong>{example.title}</strong>
          <span>{example.about}</span>
        </button>
      ))}
    </section>
  );
}

function Waiting(): JSX.Element | null {
  const names = files.value.filter((f) => f.kind === "binary").map((f) => baseName(f.name));
  if (!names.length) return null;
  const listed = names.length > 3 ? `${names.slice(0, 3).join(", ")} and ${names.length - 3} more` : names.join(", ");
  return (
    <section class="waiting" aria-label="Waiting files">
      <p role="status">
        <Icon name="info" /> <strong>{listed}</strong> {names.length > 1 ? "are" : "is"} waiting for a profile.
      </p>
      {!!report.value?.findings.length && <Findings />}
    </section>
  );
}

export function StartPage(): JSX.Element {
  return (
    <div class="start">
      <main>
        <h1>
          <img src={logo} alt="" />
          trueflame
        </h1>
        <p class="tagline">The profile viewer that checks the binary and the stacks before you trust the graph.</p>
        <div class="drop-zone">
          <Icon name="drop" />
          <h2>Drop a profile and its binaries</h2>
          <p>pprof, perf, gperftools, jemalloc, folded stacks or V8, with any ELF files, archives and sources.</p>
          <div class="row">
            <button type="button" class="button primary large" onClick={chooseFiles}>
              Choose files
            </button>
            <button type="button" class="button large" onClick={chooseFolder}>
              Choose a folder
            </button>
          </div>
          <p class="privacy">
            <Icon name="lock" /> Everything runs in this browser. Nothing is uploaded.
          </p>
        </div>
        <Waiting />
        {!standalone && <Examples />}
        <StartExtras />
      </main>
      <footer>
        <span>trueflame {version}</span>
        <button type="button" class="link" onClick={toggleTheme}>
          {dark.value ? "Light theme" : "Dark theme"}
        </button>
      </footer>
    </div>
  );
}
