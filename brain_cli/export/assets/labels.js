// The words on the map, in screen pixels. The most important go first, and none overlaps another.
"use strict";

const MOST_NAMES = 150;
const MOST_EDGE_LABELS = 24;
const MOST_NAMES_FROM_AFAR = 20;
const SCALE_FOR_FEW_NAMES = 1.5;
const SCALE_FOR_NAMES = 2.2;

function paintLabels(context) {
  const taken = [];
  context.save();
  context.translate(scene.bounds.left, scene.bounds.top);
  context.scale(1 / scene.scale, 1 / scene.scale);
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  const write = (label) => writeIfRoom(context, label, taken);
  if (scene.focus?.onScreen && view.selected) write(nameLabel(scene.focus));
  for (const island of visibleIslands()) write(islandLabel(island));
  const named = namedMemories();
  // Names keep off the marks, unless there are so many marks that no name would fit.
  if (named.length && scene.onScreen.length < 400) {
    taken.push(...scene.onScreen.filter(isLit).map(markBox));
  }
  for (const memory of named) write(nameLabel(memory));
  for (const label of edgeLabels()) write(label);
  context.restore();
}

function toScreen({ x, y }) {
  return { x: (x - scene.bounds.left) * scene.scale, y: (y - scene.bounds.top) * scene.scale };
}

function markBox(memory) {
  const size = 1.4 * radiusOf(memory) * scene.scale;
  return { ...toScreen(memory), width: size, height: size };
}

function islandLabel(island) {
  const { x, y } = toScreen(island);
  const radius = island.radius * scene.scale;
  const size = Math.round(Math.min(17, 10 + radius / 22));
  const lines = wrapped(island.title, Math.max(14, (2.3 * radius) / (0.6 * size)));
  const shore = radius + 0.62 * size * lines.length + 3;
  return {
    lines,
    size,
    weight: 600,
    colour: islandColour(island, scene.lit ? 0.55 : 1, "title-tone"),
    x,
    heights: [y - shore, y + shore, y + 10 + size],
  };
}

/** At most two lines. */
function wrapped(title, width) {
  const cut = title.length > width ? title.lastIndexOf(" ", width) : -1;
  const lines = cut > 0 ? [title.slice(0, cut), title.slice(cut)] : [title];
  return lines.map((line) => excerpt(line, Math.round(width) + 3));
}

function namedMemories() {
  if (!scene.lit && scene.scale < SCALE_FOR_FEW_NAMES) return [];
  const repeatsTitle = ({ kind, title, island }) => kind === "insight" && title === island.title;
  const isNamed = (memory) => isLit(memory) && memory !== view.selected && !repeatsTitle(memory);
  const room = scene.scale < SCALE_FOR_NAMES ? MOST_NAMES_FROM_AFAR : MOST_NAMES;
  return scene.onScreen.filter(isNamed).slice(0, room);
}

function nameLabel(memory) {
  const { x, y } = toScreen(memory);
  const isSelected = memory === view.selected;
  const gap = radiusOf(memory) * scene.scale + (isSelected ? 15 : 9);
  return {
    lines: [excerpt(memory.label, isSelected ? 44 : 26)],
    size: isSelected ? 13 : 11,
    weight: isSelected ? 600 : 400,
    colour: memory.stale ? palette.muted : palette.ink,
    x,
    heights: [y + gap, y - gap],
  };
}

function edgeLabels() {
  const pixels = ({ source, target }) => (
    Math.hypot(source.x - target.x, source.y - target.y) * scene.scale
  );
  const interest = (edge) => 2 * Boolean(edge.reason) + (edge.type !== "similar");
  return [...scene.focusEdges]
    .filter((edge) => pixels(edge) > (edge.reason ? 20 : 60))
    .sort((a, b) => interest(b) - interest(a))
    .slice(0, MOST_EDGE_LABELS)
    .map(edgeLabel);
}

function edgeLabel({ source, target, type, reason }) {
  const { x, y } = toScreen(besideMiddle(source, target, CURVATURE / 2));
  const lines = [edgeName(type), excerpt(reason, 36)].filter(Boolean);
  const colour = palette[edgeColourName(type)];
  // A reason is worth showing even a little way from its edge.
  const heights = (reason ? [0, -22, 22, -44, 44] : [0]).map((shift) => y + shift);
  return { lines, size: 10, weight: "italic 400", colour, x, heights };
}

/** Writes the label at the first of its heights that is free. */
function writeIfRoom(context, { lines, size, weight, colour, x, heights }, taken) {
  context.font = `${weight} ${size}px ${palette.font}`;
  const lineHeight = 1.2 * size;
  const width = Math.max(...lines.map((line) => context.measureText(line).width)) + 8;
  const height = lines.length * lineHeight + 2;
  const y = heights.find((middle) => taken.every((box) => (
    2 * Math.abs(box.x - x) > box.width + width
    || 2 * Math.abs(box.y - middle) > box.height + height
  )));
  if (y === undefined) return;
  taken.push({ x, y, width, height });
  const halo = withAlpha(palette.sea, 0.8);
  Object.assign(context, { fillStyle: colour, strokeStyle: halo, lineWidth: 3 });
  lines.forEach((line, number) => {
    const middle = y + (number - (lines.length - 1) / 2) * lineHeight;
    context.strokeText(line, x, middle);
    context.fillText(line, x, middle);
  });
}
