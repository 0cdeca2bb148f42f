import { at, unique } from "../base/lists.ts";
import { localName, type Step } from "./step.ts";

export interface Node {
  needs: number[];
  dependents: number[];
  /** The step that runs if this one fails. */
  substitute?: number;
  /** The step that this one stands in for. */
  primary?: number;
  /** The step that undoes this one, and the step that this one undoes. */
  undo?: number;
  undoes?: number;
  /** The group that it is in. */
  group?: number;
  /** The steps that it is among, and its place in them. */
  level: Level;
  offset: number;
  /** Of a group. */
  inside?: Level;
}

/** The steps that can name each other: a workflow's own, or the members of one group. */
export interface Level {
  members: number[];
  byName: Map<string, number>;
}

/** A workflow's steps by position. */
export interface Graph {
  nodes: Node[];
  positions: ReadonlyMap<string, number>;
  top: Level;
  hasSecrets: boolean;
}

const graphs = new WeakMap<readonly Step[], Graph>();
const lastSteps = new WeakMap<Level, number>();

/** Built once per list of steps. References to unknown steps are left out. */
export function graphOf(steps: readonly Step[]): Graph {
  return graphs.get(steps) ?? build(steps);
}

function build(steps: readonly Step[]): Graph {
  const positions = new Map(steps.map((step, position) => [step.id, position]));
  const find = (id: string | undefined) => (id === undefined ? undefined : positions.get(id));
  const newLevel = (): Level => ({ members: [], byName: new Map() });
  const [top, nodes] = [newLevel(), [] as Node[]];
  for (const [position, step] of steps.entries()) {
    const group = find(step.group);
    const level = nodes[group ?? -1]?.inside ?? top;
    if (!step.undoes) level.byName.set(localName(step), position);
    nodes.push({
      needs: step.dependsOn.flatMap((id) => find(id) ?? []),
      dependents: [],
      substitute: find(step.onFailure),
      undoes: find(step.undoes?.step),
      group,
      level,
      offset: level.members.push(position) - 1,
      inside: step.kind === "group" ? newLevel() : undefined,
    });
  }
  for (const [position, { needs, substitute, undoes }] of nodes.entries()) {
    for (const need of needs) at(nodes, need).dependents.push(position);
    if (substitute !== undefined) at(nodes, substitute).primary = position;
    if (undoes !== undefined) at(nodes, undoes).undo = position;
  }
  const graph = { nodes, positions, top, hasSecrets: steps.some(({ secret }) => secret) };
  graphs.set(steps, graph);
  return graph;
}

const present = (...positions: (number | undefined)[]) => positions.filter((position) => position !== undefined);

/** A member comes after its group, which has passed its gate by then. */
export const before = (node: Node) => [...node.needs, ...present(node.primary, node.undoes, node.group)];
export const after = (node: Node) => [
  ...node.dependents,
  ...present(node.substitute, node.undo),
  ...(node.inside?.members ?? []),
];

/** The groups that a step is in, innermost first. */
export function groupsAround({ nodes }: Graph, position: number): number[] {
  const groups: number[] = [];
  for (let { group } = at(nodes, position); group !== undefined; { group } = at(nodes, group)) groups.push(group);
  return groups;
}

/** A step, and if it is a group, all the steps inside it. */
export const withMembers = (graph: Graph, position: number) =>
  reach(graph, position, (node) => node.inside?.members ?? []);

/** The step that a template of this one means by a name. A member of its own group comes before one further out. */
export function stepNamed(graph: Graph, position: number | undefined, name: string): number | undefined {
  if (position === undefined) return graph.top.byName.get(name);
  const { level, group } = at(graph.nodes, position);
  return level.byName.get(name) ?? (group === undefined ? undefined : stepNamed(graph, group, name));
}

/** Whether nothing has to end before it starts, among a workflow's own steps. */
const isRoot = (node: Node) => before(node).length === 0;

function reach(graph: Graph, from: number, next: (node: Node) => number[]): Set<number> {
  const reached = new Set([from]);
  for (const position of reached) for (const other of next(at(graph.nodes, position))) reached.add(other);
  return reached;
}

/** A step and everything that comes after it, substitutes included. */
export const downstream = (graph: Graph, position: number) => reach(graph, position, after);

/** A step and everything that has ended before it starts. */
export const upstream = (graph: Graph, position: number) => reach(graph, position, before);

/** A first-in-first-out topological sort from `roots`. Steps in or behind a cycle are missing from it. */
function sort(graph: Graph, roots: number[], needs: typeof before, next: typeof after): number[] {
  const unmet = graph.nodes.map((node) => needs(node).length);
  const order = roots.filter((position) => unmet[position] === 0);
  for (const position of order) {
    for (const other of next(at(graph.nodes, position))) {
      unmet[other] = at(unmet, other) - 1;
      if (unmet[other] === 0) order.push(other);
    }
  }
  return order;
}

/** The steps in an order that they could run in. */
export function runOrder(graph: Graph): number[] {
  return sort(graph, [...graph.nodes.keys()], before, after);
}

/** The steps of one cycle, each waiting for the next, if there is any. */
export function findCycle(graph: Graph): number[] | undefined {
  const sorted = new Set(runOrder(graph));
  const trail = new Map<number, number>();
  let position = [...graph.nodes.keys()].find((candidate) => !sorted.has(candidate));
  while (position !== undefined && !trail.has(position)) {
    trail.set(position, trail.size);
    position = before(at(graph.nodes, position)).find((other) => !sorted.has(other));
  }
  return position === undefined ? undefined : [...trail.keys()].slice(trail.get(position));
}

/** The step whose output is the raw result. The format defines it by this exact sort, not by the order in the file. */
export function lastStep(graph: Graph, level = graph.top): number {
  const known = lastSteps.get(level);
  if (known !== undefined) return known;
  const byFirstMention = unique(level.members.flatMap((position) => [position, ...at(graph.nodes, position).needs]));
  const order = sort(
    graph,
    byFirstMention,
    (node) => node.needs,
    (node) => node.dependents,
  );
  const standsAlone = ({ primary, undoes }: Node) => primary === undefined && undoes === undefined;
  const last = order.findLast((position) => standsAlone(at(graph.nodes, position))) ?? 0;
  lastSteps.set(level, last);
  return last;
}

/** Puts a step before all others. */
export function withFirst(first: Step, steps: readonly Step[]): Step[] {
  const { nodes } = graphOf(steps);
  return [first, ...steps.map((step, i) => (isRoot(at(nodes, i)) ? { ...step, dependsOn: [first.id] } : step))];
}
