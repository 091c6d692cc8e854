// The canvas and its camera, by force-graph. The layout is ready-made, so no forces run.
"use strict";

const CLOSEST_FIT = 10;
const FLIGHT_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450;

// Refilled for each frame, so that the library never has to sift the whole graph.
const drawn = { nodes: [], links: [] };

const graph = new ForceGraph(byId("map"))
  .d3Force("link", null)
  .d3Force("charge", null)
  .d3Force("center", null)
  .cooldownTicks(0)
  // Its own picking paints every frame twice; pointer.js looks for the nearest memory instead.
  .enablePointerInteraction(false)
  .enableNodeDrag(false)
  .minZoom(0.02)
  .maxZoom(30)
  .nodeRelSize(1)
  .nodeVal((memory) => radiusOf(memory) ** 2)
  .linkColor(edgeColour)
  .linkCurvature(CURVATURE)
  .linkDirectionalArrowLength(arrowLength)
  .linkDirectionalArrowRelPos(1)
  .onRenderFramePre(beginFrame)
  .onRenderFramePost(paintLabels)
  .graphData(drawn);

// Setting a painter is how force-graph is asked for a new frame.
watch(Object.keys(view), () => graph.nodeCanvasObject(paintMemory));

function beginFrame(context, scale) {
  const { x: left, y: top } = graph.screen2GraphCoords(0, 0);
  const { x: right, y: bottom } = graph.screen2GraphCoords(graph.width(), graph.height());
  composeScene({ left, top, right, bottom }, scale);
  drawn.nodes = scene.onScreen.filter((memory) => !isSpeck(memory));
  drawn.links = scene.edges;
  paintBridges(context);
  for (const island of visibleIslands()) paintIsland(context, island);
  paintSpecks(context);
}

function fillContainer() {
  const { clientWidth: width, clientHeight: height } = byId("map");
  if (width !== graph.width() || height !== graph.height()) graph.width(width).height(height);
}

/** The part of the canvas that no panel covers, less room for labels. */
function openArea() {
  const details = byId("details");
  const area = { left: 30, top: 70, right: graph.width() - 30, bottom: graph.height() - 75 };
  if (details.hidden) return area;
  const isBeside = details.offsetLeft > 100;
  return isBeside
    ? { ...area, right: details.offsetLeft - 30 }
    : { ...area, bottom: details.offsetTop - 20 };
}

/** Moves the camera so that these islands or memories are all in sight. */
function flyTo(things, milliseconds = FLIGHT_MS) {
  if (!things.length) return;
  fillContainer(); // Opening a panel may have just resized it.
  const [left, right] = span(things, "x");
  const [top, bottom] = span(things, "y");
  const area = openArea();
  const scale = Math.max(graph.minZoom(), Math.min(
    CLOSEST_FIT,
    (area.right - area.left) / (right - left),
    (area.bottom - area.top) / (bottom - top),
  ));
  const x = (left + right - (area.left + area.right - graph.width()) / scale) / 2;
  const y = (top + bottom - (area.top + area.bottom - graph.height()) / scale) / 2;
  graph.zoom(scale, milliseconds).centerAt(x, y, milliseconds);
}

function span(things, axis) {
  let [low, high] = [Infinity, -Infinity];
  for (const { [axis]: middle, radius = 14 } of things) {
    low = Math.min(low, middle - radius);
    high = Math.max(high, middle + radius);
  }
  return [low, high];
}

function flyToNeighbourhood(memory) {
  // On a large map, taking in every far neighbour would zoom out until nothing is legible.
  const isNear = (other) => Math.hypot(other.x - memory.x, other.y - memory.y) < 260;
  flyTo([memory, ...shownNeighbours(memory).filter(isNear)]);
}

function zoomBy(factor) {
  graph.zoom(graph.zoom() * factor, FLIGHT_MS / 2);
}
