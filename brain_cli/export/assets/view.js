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
  /** How many more would match, but for the filters. */
  hiddenMatches: 0,
  selected: null,
  /** The island whose insight and members are listed, when no memory is selected. */
  community: null,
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
    Object.assign(memory, stateAt(memory, view.until));
    memory.stale = memory.status !== "current" || isOutdatedAnswer(memory);
    if (memory.shown) memory.island.count += 1;
  }
  for (const edge of edges) {
    edge.shown = edge.source.shown && edge.target.shown && !view.hiddenEdgeTypes.has(edge.type);
  }
});

function passesFilters(memory) {
  return memory.firstAt <= view.until
    && !view.hiddenKinds.has(memory.kind)
    && (!view.tag || memory.tags.includes(view.tag));
}

/** Its words and its status as they were then. */
function stateAt(memory, time) {
  const { label, text, status } = memory.past?.find(({ until }) => until > time) ?? memory.now;
  return { label, text, status: memory.successor?.firstAt > time ? "current" : status };
}

/** An answer that has been corrected, or whose words a later memory has overruled. */
function isOutdatedAnswer(memory) {
  if (memory.kind !== "episode") return false;
  const isSince = ({ firstAt }) => memory.firstAt < firstAt && firstAt <= view.until;
  const overrules = ({ type, source, span }) => (
    type === "replaces" && isSince(source) && (!span || memory.text.includes(span))
  );
  return memory.edges.some(({ type, source, target }) => (
    (type === "corrects" && isSince(source)) || (type === "cites" && target.edges.some(overrules))
  ));
}
