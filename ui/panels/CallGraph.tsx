import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { GraphResult } from "../core/protocol";
import { frameMenu } from "../flame/frameMenu";
import { wheelZoomFactor } from "../flame/gestures";
import { palette } from "../flame/palette";
import { panelArgs } from "../state/answers";
import { messageOf } from "../state/errors";
import { useAnswer } from "../state/latest";
import { select } from "../state/selection";
import { view } from "../state/view";
import { count } from "../state/words";
import { Select } from "../widgets/Choices";
import { clamp } from "../widgets/clamp";
import { Empty, Loading } from "../widgets/Empty";
import { IconButton } from "../widgets/Icon";
import { openMenu } from "../widgets/Menu";
import { shadeOf } from "./Details";
import { type PlacedEdge, type PlacedGraph, type PlacedNode, placeGraph } from "./graphLayout";
import { drawnGraph, nodeLimit } from "./graphScope";

const minScale = 0.1;
const maxScale = 2;
/** A graph is fitted to the panel's width at first, but not below this scale, so that it can be read. */
const minFittedScale = 0.8;
const zoomStep = 1.25;

function Node({ node }: { node: PlacedNode }): JSX.Element {
  const { frame, label, figures, x, y, width, height, fontSize } = node;
  return (
    <button
      type="button"
      class="graph-node"
      title={frame.name}
      aria-pressed={frame.name === view.value.selected}
      style={{
        left: `${x - width / 2}px`,
        top: `${y - height / 2}px`,
        width: `${width}px`,
        height: `${height}px`,
        background: palette.value.fills[shadeOf(frame)],
        color: palette.value.inks[shadeOf(frame)],
      }}
      onClick={() => select(frame.name)}
      onContextMenu={(event) => {
        event.preventDefault();
        openMenu({ x: event.clientX, y: event.clientY }, frameMenu(frame));
      }}
    >
      <span class="clip" style={{ fontSize: `${fontSize}px` }}>
        {label}
      </span>{" "}
      <small>{figures}</small>
    </button>
  );
}

function Arrow({ edge, nodes }: { edge: PlacedEdge; nodes: PlacedNode[] }): JSX.Element {
  const from = nodes[edge.from].frame.name;
  const to = nodes[edge.to].frame.name;
  const near = from === view.value.selected || to === view.value.selected;
  return (
    <g class={near ? "graph-edge near" : "graph-edge"}>
      <title>{`${from} → ${to}: ${edge.label}`}</title>
      <path
        d={edge.path}
        stroke-width={edge.thickness}
        stroke-dasharray={edge.indirect ? "5 4" : undefined}
        marker-end="url(#arrow)"
      />
      <text x={edge.x} y={edge.y}>
        {edge.label}
      </text>
    </g>
  );
}

function Drawing({ placed, scale }: { placed: PlacedGraph; scale: number }): JSX.Element {
  return (
    <div
      class="graph"
      style={{
        width: `${placed.width}px`,
        height: `${placed.height}px`,
        zoom: String(scale),
        "--edge": palette.value.edge,
      }}
    >
      <svg width={placed.width} height={placed.height} role="img" aria-label="Calls between the functions">
        <marker
          id="arrow"
          viewBox="0 0 10 10"
          refX="8"
          refY="5"
          markerWidth="11"
          markerHeight="11"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0 10 5 0 10z" />
        </marker>
        {placed.edges.map((edge) => (
          <Arrow key={`${edge.from} ${edge.to}`} edge={edge} nodes={placed.nodes} />
        ))}
      </svg>
      {placed.nodes.map((node) => (
        <Node key={node.frame.name} node={node} />
      ))}
    </div>
  );
}

function Placing({ graph }: { graph: GraphResult }): JSX.Element {
  const [shown, setShown] = useState(<Loading />);
  useLayoutEffect(() => {
    const stale = new AbortController();
    placeGraph(graph, stale.signal).then(
      (placed) => setShown(<Picture graph={graph} placed={placed} />),
      (error) => setShown(<Empty title={messageOf(error)} />),
    );
    return () => stale.abort();
  }, [graph]);
  return shown;
}

/** Scrolls a point of the content into the middle. */
function centreOn(scroller: HTMLElement, x: number, y: number): void {
  scroller.scrollTo(x - scroller.clientWidth / 2, y - scroller.clientHeight / 2);
}

/** The node of the selected function, or else the topmost. */
function startingNode(nodes: PlacedNode[]): PlacedNode {
  const selected = nodes.find((node) => node.frame.name === view.value.selected);
  return selected ?? nodes.toSorted((a, b) => a.y - b.y)[0];
}

function Picture({ graph, placed }: { graph: GraphResult; placed: PlacedGraph }): JSX.Element {
  const ref = useRef<HTMLElement>(null);
  // It is 0 until the panel has been measured. That is done while it is empty, so that the graph is laid out only once.
  const scale = useSignal(0);
  const zoomBy = (factor: number): void => {
    const scroller = ref.current as HTMLElement;
    const next = clamp(scale.value * factor, minScale, maxScale);
    const grown = next / scale.value;
    const centreX = scroller.scrollLeft + scroller.clientWidth / 2;
    const centreY = scroller.scrollTop + scroller.clientHeight / 2;
    scale.value = next;
    // The scroll range changes only once the new scale has been rendered.
    requestAnimationFrame(() => centreOn(scroller, centreX * grown, centreY * grown));
  };
  const fingerGap = useRef(0);
  const pinch = ({ type, touches }: TouchEvent): void => {
    if (touches.length !== 2) return;
    const gap = Math.hypot(touches[0].clientX - touches[1].clientX, touches[0].clientY - touches[1].clientY);
    if (type === "touchmove" && fingerGap.current) zoomBy(gap / fingerGap.current);
    fingerGap.current = gap;
  };
  useLayoutEffect(() => {
    const scroller = ref.current as HTMLElement;
    scale.value = clamp(scroller.clientWidth / placed.width, minFittedScale, 1);
    const frame = requestAnimationFrame(() => {
      const { x, y } = startingNode(placed.nodes);
      centreOn(scroller, x * scale.value, y * scale.value);
    });
    return () => cancelAnimationFrame(frame);
  }, [placed, scale]);

  return (
    <>
      <section
        ref={ref}
        class="graph-scroller"
        aria-label="Call graph"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region must be reachable
        tabIndex={0}
        onWheel={(event) => {
          if (!event.ctrlKey && !event.metaKey) return;
          event.preventDefault();
          zoomBy(1 / wheelZoomFactor(event));
        }}
        onTouchStart={pinch}
        onTouchMove={pinch}
        onPointerMove={(event) => {
          // A finger scrolls by itself.
          const dragging = event.buttons === 1 && event.pointerType === "mouse";
          if (dragging) event.currentTarget.scrollBy(-event.movementX, -event.movementY);
        }}
      >
        {scale.value > 0 && <Drawing placed={placed} scale={scale.value} />}
      </section>
      <div class="bar graph-controls">
        <span class="grow muted">
          {graph.omitted
            ? `${count(graph.omitted)} lighter functions and the lightest calls are left out. Dashed calls skip some.`
            : "The lightest calls are left out."}
        </span>
        <Select
          label="Size of the graph"
          choices={["15", "30", "60", "100"].map((value) => ({ value, label: `${value} nodes` }))}
          value={String(nodeLimit.value)}
          onChange={(value) => {
            nodeLimit.value = Number(value);
          }}
        />
        <IconButton icon="dash" label="Zoom out" onClick={() => zoomBy(1 / zoomStep)} />
        <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(zoomStep)} />
      </div>
    </>
  );
}

export function CallGraph(): JSX.Element | null {
  // The core always gives a node to the function that the request names. A request that named every selection would lay
  // the graph out anew at each click, so `kept` changes only when the selected function has no node yet.
  drawnGraph.current ??= { names: [] };
  const drawn = drawnGraph.current;
  useLayoutEffect(
    () => () => {
      drawnGraph.current = null;
    },
    [],
  );
  const { selected } = view.value;
  if (selected && !drawn.names.includes(selected)) drawn.kept = selected;
  const args = panelArgs({ selected: drawn.kept });
  const answer = useAnswer("graph", args && { ...args, limit: nodeLimit.value });
  if (!answer) return <Loading />;
  if (!answer.result) return <Empty title={answer.error ?? ""} />;
  drawn.names = answer.result.nodes.map((node) => node.name);
  return answer.result.nodes.length ? <Placing graph={answer.result} /> : null;
}
