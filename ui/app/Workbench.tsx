import { computed } from "@preact/signals";
import type { FunctionComponent, JSX } from "preact";
import { stalled } from "../core/client";
import type { Panel, Tab } from "../core/protocol";
import { MainFlame } from "../flame/MainFlame";
import { Details } from "../panels/Details";
import { Functions } from "../panels/Functions";
import { Banners } from "../share/Banners";
import { KeepingNote } from "../start/Keeping";
import { activity } from "../state/activity";
import { summary, upToDate, viewError } from "../state/answers";
import { boundOf } from "../state/bounds";
import { comparing } from "../state/format";
import { followingLink } from "../state/navigation";
import { profilesInView, resetView } from "../state/profiles";
import { session } from "../state/session";
import { hasSelection, timing } from "../state/time";
import { checks } from "../state/trust";
import { noSelection, updateView, view } from "../state/view";
import { hasProfile } from "../state/workspace";
import { TrustBar } from "../trust/TrustBar";
import { type Choice, Tabs } from "../widgets/Choices";
import { Empty, Loading } from "../widgets/Empty";
import { holdsFocus } from "../widgets/focus";
import { IconButton } from "../widgets/Icon";
import { lazy } from "../widgets/lazy";
import { narrow } from "../widgets/narrow";
import { Splitter, splitStyle } from "../widgets/Splitter";
import { DetailsDrawer } from "./DetailsDrawer";
import { FilterBar } from "./FilterBar";
import { Header } from "./Header";
import { toggleMaximized } from "./shortcuts";
import { Toolbar } from "./Toolbar";

const upperViews: Record<Tab, FunctionComponent> = {
  "": MainFlame,
  order: lazy(async () => (await import("../timeline/OrderChart")).OrderChart),
  neighbours: lazy(async () => (await import("../flame/Neighbours")).Neighbours),
  graph: lazy(async () => (await import("../panels/CallGraph")).CallGraph),
  trend: lazy(async () => (await import("../panels/Trend")).Trend),
};

const panels: Record<Panel, FunctionComponent> = {
  "": Functions,
  changes: lazy(async () => (await import("../panels/Changes")).Changes),
  waits: lazy(async () => (await import("../panels/Waits")).Waits),
  tree: lazy(async () => (await import("../panels/CallTree")).CallTree),
  source: lazy(async () => (await import("../panels/Source")).SourcePanel),
  assembly: lazy(async () => (await import("../panels/Assembly")).AssemblyPanel),
  labels: lazy(async () => (await import("../panels/Labels")).Labels),
  checks: lazy(async () => (await import("../trust/Checks")).Checks),
  facts: lazy(async () => (await import("../panels/Facts")).FactsPanel),
};

const Tracks = lazy(async () => (await import("../timeline/Timeline")).Timeline);

/** Other profiles start afresh, without the zoom and the open tracks of those before. */
function Timeline(): JSX.Element | null {
  if (!timing.value) return null;
  return (
    <section class="timeline" aria-label="Timeline">
      <Tracks key={`${session.value.id} ${profilesInView.value}`} />
    </section>
  );
}

const tab = computed(() => view.value.tab ?? "");
const maximized = computed(() => !!view.value.maximized);

/** Whether the profiles in view have anything for a panel. */
function isOffered(name: Panel): boolean {
  if (name === "changes") return comparing();
  return name !== "waits" || !!summary.value?.waits;
}

const panel = computed((): Panel => {
  const { panel: wanted = "" } = view.value;
  return isOffered(wanted) ? wanted : "";
});

/** Covers the upper view, or the panel that has taken its place, when there is nothing to show. */
function Obstacle(): JSX.Element | null {
  const { filters } = view.value;
  if (!hasProfile.value) return null;
  if (viewError.value) {
    return (
      <Empty title="This view cannot be shown">
        <p role="alert">{viewError.value}</p>
        <button type="button" class="button" onClick={resetView}>
          Reset the view
        </button>
      </Empty>
    );
  }
  if (!upToDate.value) return stalled.value ? null : <Loading veil />; // which covers all the views
  // A trend is of other snapshots too.
  if (!summary.value?.empty || tab.value === "trend") return null;
  if (!filters && !hasSelection(view.value) && !summary.value.excerpts.length)
    return <Empty title={`This profile has no ${summary.value.type.type} samples`} />;
  return (
    <Empty title="No samples pass these filters">
      {["at-least", "about"].includes(boundOf("total")) && <p>Some may, in what the link left out.</p>}
      {(filters || hasSelection(view.value)) && (
        <button type="button" class="button" onClick={() => updateView({ filters: [], ...noSelection })}>
          Remove the filters
        </button>
      )}
    </Empty>
  );
}

function Upper(): JSX.Element {
  const Content = upperViews[tab.value];
  return (
    <div id="upper" class="upper" role="tabpanel" aria-labelledby="upper-tab" {...holdsFocus}>
      <Content />
      <Obstacle />
    </div>
  );
}

function Lower(): JSX.Element {
  const Content = panels[panel.value];
  const alarms = checks.value?.alarms ?? 0;
  const choices: Choice<Panel>[] = [
    { value: "changes", label: "Changes" },
    { value: "waits", label: "Waits" },
    { value: "", label: "Functions" },
    { value: "tree", label: "Call tree", short: "Tree" },
    { value: "source", label: "Source" },
    { value: "assembly", label: "Assembly", short: "Asm" },
    { value: "labels", label: "Labels" },
    { value: "checks", label: "Checks", badge: alarms > 0 && <span class="badge">{alarms}</span> },
    { value: "facts", label: "Profile" },
  ];
  return (
    <div class="lower">
      <div class="bar">
        <Tabs<Panel>
          label="Panels"
          panel="lower"
          value={panel.value}
          onChange={(value) => updateView({ panel: value })}
          choices={choices.filter(({ value }) => isOffered(value))}
        />
        <IconButton
          icon={maximized.value ? "restore" : "maximize"}
          label={maximized.value ? "Show the graph again" : "Fill the window"}
          onClick={toggleMaximized}
        />
      </div>
      <div id="lower" class="panel" role="tabpanel" aria-labelledby="lower-tab" {...holdsFocus}>
        {/* A panel keeps its last figures while it waits for new ones, and here none will come. */}
        {(!viewError.value || panel.value === "checks") && <Content />}
        {maximized.value && panel.value !== "checks" && <Obstacle />}
      </div>
    </div>
  );
}

/** The workbench is laid out, unseen, while the core opens the first profile. Afterwards that would delay the graph. */
export const needsWorkbench = computed(() => hasProfile.value || followingLink.value || !!activity.value);

/** A panel that fills the window leaves the bars that say what its figures are of, and how far they can be trusted. */
export function Workbench(): JSX.Element {
  const shared = !maximized.value;
  const classes = ["workbench", summary.value?.suffix && "divided", !hasProfile.value && "waiting"];
  return (
    <div class={classes.filter(Boolean).join(" ")}>
      <Header />
      <TrustBar />
      <Banners />
      <main>
        {shared && <Timeline />}
        {shared && <Toolbar />}
        <FilterBar />
        <div class={shared ? "views" : "views maximized"} style={splitStyle}>
          {shared && <Upper />}
          {shared && (narrow.value ? <DetailsDrawer /> : <Details />)}
          {shared && <Splitter />}
          <Lower />
        </div>
        {stalled.value && <Loading veil />}
      </main>
      <KeepingNote />
    </div>
  );
}
