// The panel with the selected memory's whole text and its links.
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

watch(["selected"], () => {
  const memory = view.selected;
  byId("details").hidden = !memory;
  if (!memory) return;
  byId("memory").replaceChildren(...[...description(memory), ...relations(memory)].filter(Boolean));
  byId("memory").scrollTop = 0;
  flyToNeighbourhood(memory);
});

function description(memory) {
  const heading = memory.title ?? (!memory.question && hasOwnName(memory) && memory.label);
  return [
    byline(memory),
    heading && element("h2", "", heading),
    memory.successor && element("p", "status", "Superseded by ", linkTo(memory.successor)),
    memory.question && element("p", "status", `Asked: ${memory.question}`),
    element("div", "text", ...textWithLinks(memory)),
    memory.asWritten && element(
      "details", "muted", element("summary", "", "As written"), element("div", "text", memory.asWritten),
    ),
    memory.tags.length > 0 && element("p", "muted", memory.tags.map((tag) => `#${tag}`).join(" ")),
    element("p", "muted", [memory.id, memory.ref].filter(Boolean).join(" · ")),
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
