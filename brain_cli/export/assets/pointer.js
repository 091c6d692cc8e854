// Hovering over and clicking on the map.
"use strict";

const REACH_PIXELS = { mouse: 7, touch: 14 };

byId("map").addEventListener("pointermove", (event) => {
  const { memory, island: around } = event.buttons ? {} : underPointer(event);
  const island = around?.radius * scene.scale < 0.25 * graph.height() ? around : undefined;
  if (memory !== view.hovered) change({ hovered: memory });
  byId("map").classList.toggle("over-something", Boolean(memory ?? island));
  showTooltip(memory ? memoryPreview(memory) : island && islandPreview(island), event);
});
byId("map").addEventListener("pointerleave", endHover);
graph.onZoom(endHover);

// The library swallows the click that ends a drag.
byId("map").addEventListener("click", (event) => {
  const { memory, island } = underPointer(event);
  endHover();
  if (memory) change({ selected: memory });
  else change({ selected: null, community: (!view.selected && island) || null });
});

function underPointer(event) {
  const point = graph.screen2GraphCoords(event.offsetX, event.offsetY);
  const distance = ({ x, y }) => Math.hypot(x - point.x, y - point.y);
  let [memory, nearest] = [undefined, (REACH_PIXELS[event.pointerType] ?? 7) / scene.scale];
  for (const each of scene.onScreen) {
    if (isSpeck(each)) continue;
    const gap = distance(each) - radiusOf(each);
    if (gap < nearest) [memory, nearest] = [each, gap];
  }
  const island = visibleIslands().find((each) => distance(each) < each.radius);
  return { memory, island };
}

function endHover() {
  showTooltip(null);
  if (view.hovered) change({ hovered: undefined });
}

function memoryPreview(memory) {
  return [
    byline(memory),
    hasOwnName(memory) && element("p", "", element("strong", "", memory.label)),
    element("p", "", excerpt(memory.text, 280)),
  ];
}

function islandPreview(island) {
  return [
    element("strong", "", island.title),
    element("p", "muted", `${counted(island.count, "memory", "memories")} · click to open`),
  ];
}

function showTooltip(content, event) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !content;
  if (!content) return;
  tooltip.replaceChildren(...content.filter(Boolean));
  const beside = (at, size, room) => Math.max(0, at + 16 + size < room ? at + 16 : at - 16 - size);
  tooltip.style.left = `${beside(event.clientX, tooltip.offsetWidth, innerWidth)}px`;
  tooltip.style.top = `${beside(event.clientY, tooltip.offsetHeight, innerHeight)}px`;
}
