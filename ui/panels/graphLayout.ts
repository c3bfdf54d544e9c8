import { Graph as Dagre, layout } from "@dagrejs/dagre";
import type { Edge, Graph, WeighedFrame } from "../core/requests";
import { sizeOf } from "../state/format";

interface Point {
  x: number;
  y: number;
}

export interface PlacedNode extends Point {
  frame: WeighedFrame;
  label: string;
  width: number;
  height: number;
  fontSize: number;
}

export interface PlacedEdge extends Edge, Point {
  path: string;
  thickness: number;
}

export interface PlacedGraph {
  nodes: PlacedNode[];
  edges: PlacedEdge[];
  width: number;
  height: number;
}

const maxLabel = 38;

/** A curve from the first point to the last, pulled towards those between. */
function curve(points: Point[]): string {
  const steps = points.slice(1, -1).map((point, i) => {
    const next = points[i + 2];
    const end = i + 3 === points.length ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${point.x},${point.y} ${end.x},${end.y}`;
  });
  return `M${points[0].x},${points[0].y}${steps.join("")}`;
}

/** As in pprof, a node's text grows with its self weight and an edge's line with its own. */
export function placeGraph({ nodes, edges }: Graph): PlacedGraph {
  const mostSelf = Math.max(1, ...nodes.map((node) => sizeOf(node.self)));
  const mostEdge = Math.max(1, ...edges.map((edge) => sizeOf(edge.weight)));
  const dagre = new Dagre();
  dagre.setGraph({ nodesep: 18, ranksep: 22, edgesep: 10, marginx: 24, marginy: 24 });
  const sized = nodes.map((frame, i) => {
    const label = frame.short.length > maxLabel ? `…${frame.short.slice(1 - maxLabel)}` : frame.short;
    const fontSize = 12 + 6 * Math.sqrt(sizeOf(frame.self) / mostSelf);
    const size = { width: Math.max(170, 20 + 0.57 * fontSize * label.length), height: fontSize + 30 };
    dagre.setNode(String(i), { ...size });
    return { frame, label, fontSize, ...size };
  });
  for (const { from, to, weight } of edges) {
    const pull = 1 + Math.round((10 * sizeOf(weight)) / mostEdge);
    dagre.setEdge(String(from), String(to), { weight: pull, width: 44, height: 14, labelpos: "r", labeloffset: 4 });
  }
  layout(dagre);
  const { width = 0, height = 0 } = dagre.graph();
  return {
    width,
    height,
    nodes: sized.map((node, i) => ({ ...node, x: dagre.node(String(i)).x, y: dagre.node(String(i)).y })),
    edges: edges.map((edge) => {
      const { points, x, y } = dagre.edge(String(edge.from), String(edge.to));
      return { ...edge, x, y, path: curve(points), thickness: 1 + (5 * sizeOf(edge.weight)) / mostEdge };
    }),
  };
}
