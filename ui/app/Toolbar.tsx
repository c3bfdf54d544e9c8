import type { JSX } from "preact";
import type { Granularity, Tab } from "../core/protocol";
import { updateView, view } from "../state/view";
import { Segments, Select, Tabs } from "../widgets/Choices";

export function Toolbar(): JSX.Element {
  const { tab = "", inverted, alphabetical, granularity = "", zoom } = view.value;
  return (
    <div class="bar toolbar">
      <Tabs<Tab>
        label="Views"
        panel="upper"
        value={tab}
        onChange={(value) => updateView({ tab: value })}
        choices={[
          { value: "", label: "Flame graph" },
          { value: "neighbours", label: "Callers and callees" },
          { value: "graph", label: "Call graph" },
        ]}
      />
      <span class="grow" />
      {!tab && (
        <>
          {zoom && (
            <button type="button" class="button reset-zoom" onClick={() => updateView({ zoom: undefined })}>
              Reset zoom
            </button>
          )}
          <Segments
            label="Direction"
            value={inverted ? "inverted" : "down"}
            onChange={(value) => updateView({ inverted: value === "inverted" })}
            choices={[
              { value: "down", label: "Top-down" },
              { value: "inverted", label: "Inverted" },
            ]}
          />
          <Select
            label="Order"
            value={alphabetical ? "name" : "weight"}
            onChange={(value) => updateView({ alphabetical: value === "name" })}
            choices={[
              { value: "weight", label: "Heaviest first" },
              { value: "name", label: "A to Z" },
            ]}
          />
        </>
      )}
      <Select<Granularity>
        label="Granularity"
        value={granularity}
        onChange={(value) => updateView({ granularity: value, selected: "" })}
        choices={[
          { value: "", label: "By function" },
          { value: "line", label: "By line" },
          { value: "file", label: "By file" },
          { value: "package", label: "By package" },
        ]}
      />
    </div>
  );
}
