// The panel with a memory's whole text and its links, or a community's insight and members.
"use strict";

/** Each edge type as read from its source and from its target, the most telling first. */
const RELATIONS = {
  replaces: ["Replaces", "Replaced by"],
  corrects: ["Corrects", "Corrected by"],
  contradicts: ["Contradicts", "Contradicted by"],
  supports: ["Supports", "Supported by"],
  causes: ["Causes", "Caused by"],
  part_of: ["Part of", "Includes"],
  links: ["Links to", "Linked from"],
  related: ["Related", "Related"],
  derived_from: ["Derived from", "Source of"],
  cites: ["Cites", "Cited by"],
  mentions: ["Mentions", "Mentioned by"],
  next: ["Followed by", "Follows"],
  similar: ["Similar", "Similar"],
};
const WIKILINK = /(\[\[[^[\]\n]+\]\])/;

/** What had the focus before the panel opened, and gets it back. */
let opener = null;

watch(["selected", "community", ...FILTERS], () => {
  const { selected, community } = view;
  const parts = selected ? [...description(selected), ...relations(selected)] : listing(community);
  if (byId("details").hidden) opener = document.activeElement;
  const hadFocus = byId("details").contains(document.activeElement);
  byId("details").hidden = !parts.length;
  byId("memory").replaceChildren(...parts.filter(Boolean));
  if (hadFocus) (parts.length ? byId("memory") : canFocus(opener) ? opener : byId("search")).focus();
});

watch(["selected", "community"], () => {
  if (byId("details").hidden) return;
  byId("memory").scrollTop = 0;
  byId("memory").focus();
  if (view.selected) flyToNeighbourhood(view.selected);
  else flyTo([view.community]);
});

function canFocus(control) {
  return control !== document.body && control?.checkVisibility();
}

function listing(island) {
  if (!island) return [];
  const members = memories.filter((memory) => memory.island === island && memory.shown);
  const insight = members.find(({ kind, title }) => kind === "insight" && title === island.title);
  const notes = members.filter((memory) => memory !== insight).sort((a, b) => (
    a.stale - b.stale || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || b.at - a.at
  ));
  return [
    element("p", "muted", dot(islandColour(island)), " community"),
    element("h2", "", island.title),
    insight && element("div", "text", insight.text),
    element("h3", "", counted(notes.length, "member", "members")),
    ...someRows(notes, (memory) => memoryRow(memory), 30),
  ];
}

function description(memory) {
  const heading = memory.title ?? (!memory.question && hasOwnName(memory) && memory.label);
  const link = element("a", "", memory.id);
  Object.assign(link, { href: `#${new URLSearchParams({ note: memory.id })}`, title: "Link to this" });
  if (memory.firstAt > view.until) {
    return [byline(memory), element("p", "status", "This had not been written yet.")];
  }
  return [
    byline(memory),
    heading && element("h2", "", heading),
    memory.stale && memory.successor && element("p", "status", "Superseded by ", linkTo(memory.successor)),
    memory.question && element("p", "status", `Asked: ${memory.question}`),
    element("div", "text", ...textWithLinks(memory)),
    memory.text === memory.now.text && memory.asWritten && element(
      "details", "muted", element("summary", "", "As written"), element("div", "text", memory.asWritten),
    ),
    memory.tags.length > 0 && element("p", "muted", memory.tags.map((tag) => `#${tag}`).join(" ")),
    element("p", "muted", link, memory.ref && ` · ${memory.ref}`),
  ];
}

function linkTo(memory, words = memory.label) {
  return button("wikilink", () => change({ selected: memory }), words);
}

/** A wikilink becomes a button when the graph has its edge. */
function textWithLinks(memory) {
  const linked = new Map();
  for (const { source, type, target } of memory.edges) {
    if (type !== "links" || source !== memory) continue;
    for (const name of [target.title, target.ref, ...target.aliases ?? []]) {
      if (name) linked.set(nameOf(name), target);
    }
  }
  return memory.text.split(WIKILINK).map((piece, number) => {
    if (number % 2 === 0) return piece;
    const [name, words = name] = piece.slice(2, -2).split("|");
    const target = linked.get(nameOf(name));
    return target ? linkTo(target, words) : piece;
  });
}

function nameOf(path) {
  return folded(path.split("#")[0].split("/").pop().replace(/\.md$/i, "").trim());
}

function relations(memory) {
  const groups = new Map(Object.values(RELATIONS).flat().map((heading) => [heading, new Map()]));
  for (const edge of memory.edges) {
    if (Math.max(edge.source.firstAt, edge.target.firstAt) > view.until) continue;
    const heading = RELATIONS[edge.type][edge.source === memory ? 0 : 1];
    groups.get(heading).set(otherEnd(edge, memory), edge);
  }
  const row = ([other, { reason, span }]) => (
    memoryRow(other, [reason, span && `“${span}”`].filter(Boolean).join(" · "))
  );
  return [...groups]
    .filter(([, others]) => others.size)
    .flatMap(([heading, others]) => [element("h3", "", heading), ...someRows([...others], row, 8)]);
}
