// Light and dark, and the colours of theme.css as values that a canvas can use.
"use strict";

const KINDS = [
  "note", "correction", "preference", "profile", "insight", "entity", "fact", "episode",
];
const EDGE_COLOURS = {
  replaces: "correction",
  corrects: "correction",
  contradicts: "correction",
  derived_from: "insight",
  mentions: "entity",
  cites: "episode",
  supports: "profile",
  causes: "profile",
  part_of: "profile",
  related: "profile",
};
const palette = {};

watch(["theme"], () => {
  document.documentElement.dataset.theme = view.theme;
  const style = getComputedStyle(document.body);
  for (const name of [...KINDS, "sea", "ink", "muted", "thread", "island-tone", "title-tone"]) {
    palette[name] = style.getPropertyValue(`--${name}`).trim();
  }
  palette.font = style.fontFamily;
});

function edgeColourName(type) {
  return EDGE_COLOURS[type] ?? "thread";
}

function withAlpha(hexColour, alpha) {
  return hexColour + Math.round(alpha * 255).toString(16).padStart(2, "0");
}

// Steps of the golden angle keep any few islands far apart in hue.
islands.forEach((island, number) => { island.hue = Math.round(220 + number * 137.5) % 360; });

function islandColour(island, alpha = 1, tone = "island-tone") {
  return `hsl(${island.hue} ${palette[tone]} / ${alpha})`;
}
