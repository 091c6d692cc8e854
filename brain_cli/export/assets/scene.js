// What is worth drawing in this frame. From afar that is islands and the bridges between them;
// edges and names come in as there is room for them.
"use strict";

const MOST_EDGES = 1800;
// Further out than this, memories are specks: too small to aim at, or to follow an edge between.
const SCALE_FOR_DETAIL = 0.6;
const MOST_FOCUS_EDGES = 300;
const BRIDGES_PER_ISLAND = 2;

const scene = {
  scale: 1,
  bounds: null,
  onScreen: [],
  edges: [],
  bridges: [],
  /** The memory whose edges are picked out, and those edges. */
  focus: null,
  focusEdges: new Set(),
  /** The memories that stay bright while the rest fade; null when all do. */
  lit: null,
  /** How strongly to draw the other edges, from 0 to 1. */
  edgeStrength: 0,
};

for (const memory of memories) {
  const minor = memory.kind === "fact" || memory.kind === "episode";
  const size = Math.min(4, (minor ? 1 : 1.5) + 0.3 * Math.sqrt(memory.edges.length));
  memory.size = memory.kind === "insight" ? 6 : size;
}
const memoriesBySize = [...memories].sort((a, b) => b.size - a.size);

watch(FILTERS, () => { scene.bridges = strongestBridges(); });

watch([...FILTERS, "query", "selected", "hovered"], () => {
  const selected = view.selected?.shown ? view.selected : null;
  scene.focus = selected ?? (view.hovered?.shown ? view.hovered : null);
  const around = scene.focus?.edges.filter((edge) => edge.shown) ?? [];
  scene.focusEdges = new Set(around.slice(0, MOST_FOCUS_EDGES));
  const lit = selected ? [selected, ...shownNeighbours(selected)] : view.matches;
  scene.lit = lit && new Set(lit);
});

function shownNeighbours(memory) {
  return memory.edges.filter((edge) => edge.shown).map((edge) => otherEnd(edge, memory));
}

function strongestBridges() {
  const neighbours = new Map(islands.map((island) => [island, []]));
  for (const { shown, source, target } of edges) {
    if (!shown || source.island === target.island) continue;
    neighbours.get(source.island).push(target.island);
    neighbours.get(target.island).push(source.island);
  }
  const bridges = [];
  for (const [from, others] of neighbours) {
    for (const [to, count] of tally(others).slice(0, BRIDGES_PER_ISLAND)) {
      const known = bridges.some((bridge) => bridge.from === to && bridge.to === from);
      if (!known) bridges.push({ from, to, count });
    }
  }
  return bridges;
}

function composeScene(bounds, scale) {
  Object.assign(scene, { bounds, scale });
  const margin = 8;
  for (const memory of memories) memory.onScreen = memory.shown && isInBounds(memory, margin);
  scene.onScreen = memoriesBySize.filter((memory) => memory.onScreen);
  // The strongest edges come first.
  const background = scale < SCALE_FOR_DETAIL
    ? []
    : edges.filter(isBackgroundEdge).slice(0, MOST_EDGES);
  scene.edgeStrength = Math.min(1, 28 / Math.sqrt(background.length));
  scene.edges = [...new Set([...background, ...scene.focusEdges])];
}

function isInBounds({ x, y }, margin) {
  const { left, top, right, bottom } = scene.bounds;
  return x > left - margin && x < right + margin && y > top - margin && y < bottom + margin;
}

function isBackgroundEdge({ shown, source, type, target }) {
  if (!shown || !(source.onScreen || target.onScreen)) return false;
  const withinIsland = source.island === target.island;
  if (scene.onScreen.length < 200) return withinIsland || (source.onScreen && target.onScreen);
  // In a crowd, bridges stand in for edges between islands, and an island for its insight's.
  return withinIsland && type !== "derived_from";
}

function isSpeck(memory) {
  return scene.scale < SCALE_FOR_DETAIL && memory.kind !== "insight" && !scene.lit?.has(memory);
}

function isLit(memory) {
  return !scene.lit || scene.lit.has(memory);
}

/** In the map's units. Marks grow more slowly than the map, and never vanish. */
function radiusOf(memory) {
  const growth = scene.scale < 1 ? scene.scale : scene.scale ** 0.55;
  const smallest = memory.kind === "insight" ? 7 : scene.lit?.has(memory) ? 2.2 : 0.8;
  return Math.max(smallest, memory.size * growth) / scene.scale;
}

function visibleIslands() {
  return islands.filter((island) => island.count && isInBounds(island, island.radius));
}
