// Search, the filters, and the list of communities or matches.
"use strict";

addKindChips();
addEdgeTypeChips();
addTags();

byId("search").addEventListener("input", ({ target }) => {
  change({ query: target.value, selected: null, community: null });
});
byId("search").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !view.matches?.length) return;
  event.preventDefault();
  change({ selected: view.matches[0] });
});
byId("tag").addEventListener("change", ({ target }) => change({ tag: target.value }));

byId("clear").addEventListener("click", () => {
  change({ hiddenKinds: new Set(), hiddenEdgeTypes: new Set(), tag: "", until: Infinity });
  byId("search").focus({ preventScroll: true });
});

watch(["query"], () => { byId("search").value = view.query; });
watch(["tag"], () => { byId("tag").value = view.tag; });
watch(FILTERS, showCounts);
watch([...FILTERS, "query"], showWhatIsHidden);
watch([...FILTERS, "query", "theme"], () => {
  byId("listing").classList.toggle("results", Boolean(view.matches));
  if (view.matches) listMatches();
  else listIslands();
});

function addKindChips() {
  const counts = new Map(tally(memories.map((memory) => memory.kind)));
  for (const kind of KINDS.filter((each) => counts.has(each))) {
    const count = element("span", "muted", counts.get(kind).toLocaleString());
    byId("kinds").append(chip("hiddenKinds", kind, dot(`var(--${kind})`), kind, " ", count));
    byId("legend").append(element("span", "", dot(`var(--${kind})`), ` ${kind}`));
  }
  if (counts.size) byId("legend").append(element("span", "", element("span", "dot ring"), " community"));
}

function addEdgeTypeChips() {
  for (const [type] of tally(edges.map((edge) => edge.type))) {
    const line = dot(`var(--${edgeColourName(type)})`);
    byId("edge-types").append(chip("hiddenEdgeTypes", type, line, edgeName(type)));
  }
}

/** A button that takes `value` in and out of one of the view's hidden sets. */
function chip(field, value, ...children) {
  const made = button("chip", () => {
    const hidden = new Set(view[field]);
    if (!hidden.delete(value)) hidden.add(value);
    change({ [field]: hidden });
  }, ...children);
  watch([field], () => made.setAttribute("aria-pressed", !view[field].has(value)));
  return made;
}

function addTags() {
  const tags = tally(memories.flatMap((memory) => memory.tags));
  for (const [tag, count] of tags) byId("tag").append(new Option(`${tag} (${count})`, tag));
  byId("tag").hidden = !tags.length;
}

function showCounts() {
  const shown = memories.filter((memory) => memory.shown).length;
  const links = edges.filter((edge) => edge.shown).length;
  byId("count").textContent =
    `${counted(shown, "memory", "memories")} · ${counted(links, "edge", "edges")}`;
  byId("empty").hidden = shown > 0;
  byId("empty").textContent = memories.length
    ? "No memory passes these filters."
    : "Nothing here yet. Remember something with “brain add”, then export again.";
}

function showWhatIsHidden() {
  const hidden = [
    ...view.hiddenKinds,
    ...[...view.hiddenEdgeTypes].map((type) => `“${edgeName(type)}” edges`),
    view.tag && `all but #${view.tag}`,
    view.until < Infinity && `all after ${DATE_FORMAT.format(view.until)}`,
  ].filter(Boolean);
  const matches = view.hiddenMatches ? `, with ${counted(view.hiddenMatches, "match", "matches")}` : "";
  byId("hidden").hidden = !hidden.length;
  byId("hidden-words").textContent = `Hidden: ${hidden.join(", ")}${matches}.`;
}

function listMatches() {
  byId("list-title").textContent = counted(view.matches.length, "match", "matches");
  const row = (memory) => memoryRow(memory, hasOwnName(memory) && excerpt(memory.text, 56));
  byId("list").replaceChildren(...someRows(view.matches, row, 40));
}

function listIslands() {
  const inhabited = islands.filter((island) => island.count);
  byId("list-title").textContent = counted(inhabited.length, "community", "communities");
  byId("list").replaceChildren(...someRows(inhabited, islandRow, 100));
}

function islandRow(island) {
  return button(
    "row",
    () => change({ selected: null, community: island }),
    dot(islandColour(island)),
    element("span", "name", island.title),
    element("span", "muted", island.count.toLocaleString()),
  );
}
