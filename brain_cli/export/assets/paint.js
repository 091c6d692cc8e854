// The shapes on the map, in the map's units.
"use strict";

const FULL_TURN = 2 * Math.PI;
const SPECK_PIXELS = 1.7;
const CURVATURE = 0.12;

function circle(context, { x, y }, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, FULL_TURN);
}

/** The point that lies `bend` lengths to the side of the middle of a line. */
function besideMiddle(from, to, bend) {
  return {
    x: (from.x + to.x) / 2 + (to.y - from.y) * bend,
    y: (from.y + to.y) / 2 - (to.x - from.x) * bend,
  };
}

function paintBridges(context) {
  const busiest = Math.max(...scene.bridges.map((bridge) => bridge.count));
  const nearness = Math.min(1, 250 / scene.onScreen.length);
  const strength = scene.lit ? 0.08 : 0.4 - 0.3 * nearness;
  for (const { from, to, count } of scene.bridges) {
    const bend = besideMiddle(from, to, CURVATURE);
    const shading = context.createLinearGradient(from.x, from.y, to.x, to.y);
    shading.addColorStop(0, islandColour(from, strength));
    shading.addColorStop(1, islandColour(to, strength));
    context.strokeStyle = shading;
    context.lineWidth = (0.5 + 5 * (count / busiest)) / scene.scale;
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.quadraticCurveTo(bend.x, bend.y, to.x, to.y);
    context.stroke();
  }
}

function paintIsland(context, island) {
  circle(context, island, island.radius);
  context.fillStyle = palette.sea;
  context.fill();
  context.fillStyle = islandColour(island, scene.lit ? 0.06 : 0.13);
  context.fill();
  context.strokeStyle = islandColour(island, scene.lit ? 0.2 : 0.5);
  context.lineWidth = 1 / scene.scale;
  context.stroke();
}

function opacityOf(memory) {
  return (isLit(memory) ? 1 : 0.2) * (memory.stale ? 0.35 : 1);
}

/** Squares, with few changes of brush: at this size they look the same and are far quicker. */
function paintSpecks(context) {
  const side = SPECK_PIXELS / scene.scale;
  let [kind, opacity] = [null, null];
  for (const memory of scene.onScreen) {
    if (!isSpeck(memory)) continue;
    if (memory.kind !== kind) context.fillStyle = palette[kind = memory.kind];
    if (opacityOf(memory) !== opacity) context.globalAlpha = opacity = opacityOf(memory);
    context.fillRect(memory.x - side / 2, memory.y - side / 2, side, side);
  }
  context.globalAlpha = 1;
}

function paintMemory(memory, context) {
  const radius = radiusOf(memory);
  context.globalAlpha = opacityOf(memory);
  context.fillStyle = palette[memory.kind];
  if (memory.kind === "insight") {
    paintStar(context, memory, radius);
  } else {
    circle(context, memory, radius);
    context.fill();
  }
  context.globalAlpha = 1;
  if (memory === view.selected || memory === view.hovered) paintRing(context, memory, radius);
}

function paintStar(context, { x, y }, radius) {
  const glow = context.createRadialGradient(x, y, 0, x, y, 2.4 * radius);
  glow.addColorStop(0, withAlpha(palette.insight, 0.55));
  glow.addColorStop(1, withAlpha(palette.insight, 0));
  context.fillStyle = glow;
  circle(context, { x, y }, 2.4 * radius);
  context.fill();
  context.beginPath();
  for (let corner = 0; corner < 8; corner += 1) {
    const reach = radius * (corner % 2 ? 0.45 : 1.3);
    const angle = (corner * FULL_TURN) / 8;
    context.lineTo(x + reach * Math.cos(angle), y + reach * Math.sin(angle));
  }
  context.fillStyle = palette.insight;
  context.fill();
}

function paintRing(context, memory, radius) {
  circle(context, memory, radius + 4 / scene.scale);
  context.strokeStyle = palette.ink;
  context.lineWidth = 1.5 / scene.scale;
  context.stroke();
}

function edgeColour(edge) {
  const name = edgeColourName(edge.type);
  if (scene.focusEdges.has(edge)) {
    return withAlpha(palette[name], scene.focusEdges.size > 60 ? 0.35 : 0.8);
  }
  const crosses = edge.source.island !== edge.target.island;
  const isFaint = crosses || edge.type === "derived_from" || edge.type === "similar";
  const emphasis = name === "correction" ? 0.9 : isFaint ? 0.24 : 0.45;
  return withAlpha(palette[name], emphasis * scene.edgeStrength * (scene.lit ? 0.2 : 1));
}

function arrowLength(edge) {
  const hasArrow = edge.type !== "similar" && scene.scale > 1 && scene.focusEdges.has(edge);
  return hasArrow ? 8 / scene.scale : 0;
}
