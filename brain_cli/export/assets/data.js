// The graph as linked objects: islands, memories and edges.
"use strict";

const embedded = document.getElementById("data");
const { islands, memories, edges } = linkUp(JSON.parse(embedded.textContent));

function linkUp({ islands, memories, edges: rows }) {
  for (const memory of memories) {
    memory.island = islands[memory.island];
    memory.successor = memories[memory.successor];
    memory.edges = [];
    memory.now = { label: memory.label, text: memory.text, status: memory.status };
  }
  const edges = rows.map(([source, type, target, reason, span]) => (
    { source: memories[source], type, target: memories[target], reason, span }
  ));
  for (const edge of edges) {
    edge.source.edges.push(edge);
    if (edge.target !== edge.source) edge.target.edges.push(edge);
  }
  return { islands, memories, edges };
}

function otherEnd(edge, memory) {
  return edge.source === memory ? edge.target : edge.source;
}

/** Whether its label says more than the first words of its text. */
function hasOwnName({ title, label, text }) {
  const opening = text.slice(0, 400).replace(/\s+/g, " ").replace(/^[#>*\- ]+/, "");
  return Boolean(title) || !opening.startsWith(label.replace(/…$/, ""));
}

/** [value, count] pairs, the commonest first. */
function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** For comparing without regard to case or accents. */
function folded(text) {
  return text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}
