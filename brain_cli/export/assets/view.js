// What the reader has chosen, and which memories and edges that leaves.
"use strict";

const view = {
  hiddenKinds: new Set(),
  hiddenEdgeTypes: new Set(),
  tag: "",
  until: Infinity,
  query: "",
  /** The memories that match the query, best first; null without a query. */
  matches: null,
  selected: null,
  hovered: undefined,
  theme: null,
};
const FILTERS = ["hiddenKinds", "hiddenEdgeTypes", "tag", "until"];
const watchers = [];

/** Calls `react` whenever one of these fields of the view changes. */
function watch(fields, react) {
  watchers.push({ fields, react });
}

function change(changes) {
  Object.assign(view, changes);
  for (const { fields, react } of watchers) {
    if (fields.some((field) => field in changes)) react();
  }
}

watch(FILTERS, () => {
  for (const island of islands) island.count = 0;
  for (const memory of memories) {
    memory.shown = passesFilters(memory);
    // Earlier on the timeline, a superseded note was still current.
    memory.stale = memory.status !== "current" && !(memory.successor?.firstAt > view.until);
    if (memory.shown) memory.island.count += 1;
  }
  for (const edge of edges) {
    edge.shown = edge.source.shown && edge.target.shown && !view.hiddenEdgeTypes.has(edge.type);
  }
});

watch([...FILTERS, "query"], () => {
  const words = folded(view.query).split(/\s+/).filter(Boolean);
  view.matches = words.length ? search(words) : null;
});

function passesFilters(memory) {
  return memory.firstAt <= view.until
    && !view.hiddenKinds.has(memory.kind)
    && (!view.tag || memory.tags.includes(view.tag));
}

function search(words) {
  const hasAll = (text) => words.every((word) => text.includes(word));
  const rank = (memory) => {
    const name = folded(memory.label);
    return 4 * memory.stale - 2 * hasAll(name) - (name === words.join(" "));
  };
  return memories
    .filter((memory) => memory.shown && (hasAll(searchable(memory)) || hasId(memory, words)))
    .map((memory) => ({ memory, rank: rank(memory) }))
    .sort((a, b) => a.rank - b.rank || b.memory.at - a.memory.at)
    .map(({ memory }) => memory);
}

function searchable(memory) {
  const { label, title, question, text, tags, aliases = [] } = memory;
  memory.searchable ??= folded([label, title, question, text, ...tags, ...aliases].join("\n"));
  return memory.searchable;
}

function hasId(memory, [word, ...rest]) {
  return !rest.length && word.length >= 4 && memory.id.startsWith(word);
}
