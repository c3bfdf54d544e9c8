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

/** A curve through dagre's points that leaves and enters its nodes upright. */
function curve(points: Point[], from: PlacedNode, to: PlacedNode): string {
  const port = (node: PlacedNode, toward: Point): Point => ({
    x: node.x + (node.width / 2.5) * Math.tanh((toward.x - node.x) / node.width),
    y: node.y + (Math.sign(toward.y - node.y) * node.height) / 2,
  });
  const between = points.slice(1, -1);
  const path = [port(from, between[0]), ...between, port(to, between[between.length - 1])];
  const steps = path.slice(1).map(({ x, y }, i) => {
    const middle = (path[i].y + y) / 2;
    return `C${path[i].x},${middle} ${x},${middle} ${x},${y}`;
  });
  return `M${path[0].x},${path[0].y}${steps.join("")}`;
}

/** As in pprof, a node's text grows with its self weight and an edge's line with its own. */
export function placeGraph({ nodes, edges }: Graph): PlacedGraph {
  const mostSelf = Math.max(1, ...nodes.map((node) => sizeOf(node.self)));
  const mostEdge = Math.max(1, ...edges.map((edge) => sizeOf(edge.weight)));
  const dagre = new Dagre();
  dagre.setGraph({ nodesep: 14, ranksep: 44, edgesep: 4, marginx: 24, marginy: 24 });
  const sized = nodes.map((frame, i) => {
    const label = frame.short.length > maxLabel ? `…${frame.short.slice(1 - maxLabel)}` : frame.short;
    const fontSize = 12 + 6 * Math.sqrt(sizeOf(frame.self) / mostSelf);
    const size = { width: Math.max(176, 20 + 0.57 * fontSize * label.length), height: fontSize + 30 };
    dagre.setNode(String(i), { ...size });
    return { frame, label, fontSize, ...size };
  });
  for (const { from, to, weight } of edges) {
    const pull = 1 + Math.round((10 * sizeOf(weight)) / mostEdge);
    dagre.setEdge(String(from), String(to), { weight: pull, width: 44, height: 14, labelpos: "r", labeloffset: 4 });
  }
  layout(dagre);
  const { width = 0, height = 0 } = dagre.graph();
  const placed = sized.map((node, i) => ({ ...node, x: dagre.node(String(i)).x, y: dagre.node(String(i)).y }));
  return {
    width,
    height,
    nodes: placed,
    edges: edges.map((edge) => {
      const { points, x, y } = dagre.edge(String(edge.from), String(edge.to));
      return {
        ...edge,
        x,
        y,
        path: curve(points, placed[edge.from], placed[edge.to]),
        thickness: 1 + (5 * sizeOf(edge.weight)) / mostEdge,
      };
    }),
  };
}
