// Keeps the view in the address, so that Back and Forward restore each step and a note has a link.
"use strict";

const STEP_FIELDS = ["selected", "community", "query", ...FILTERS];
// Typing and sliding change one thing many times over, which is one step.
const GRADUAL = ["q", "until"];
// Browsers refuse an address that changes too often.
const SETTLE_MS = 150;

let step = new URLSearchParams();
let lastChanged = null;
let pendingAddress = null;

function addressOfView() {
  const { selected, community, query, tag, until, hiddenKinds, hiddenEdgeTypes } = view;
  const parts = {
    note: selected?.id,
    community: community && String(islands.indexOf(community)),
    q: query,
    tag,
    until: until < Infinity && String(until),
    hide: [...hiddenKinds].join(","),
    edges: [...hiddenEdgeTypes].join(","),
  };
  return new URLSearchParams(Object.entries(parts).filter(([, value]) => value));
}

function viewOfAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const listed = (name) => new Set(parts.get(name)?.split(",").filter(Boolean));
  return {
    selected: memories.find(({ id }) => id === parts.get("note")) ?? null,
    community: islands[Number.parseInt(parts.get("community"), 10)] ?? null,
    query: parts.get("q") ?? "",
    tag: parts.get("tag") ?? "",
    until: Number(parts.get("until") ?? Infinity) || Infinity,
    hiddenKinds: listed("hide"),
    hiddenEdgeTypes: listed("edges"),
  };
}

function recordStep() {
  const now = addressOfView();
  const changed = [...new Set([...step.keys(), ...now.keys()])]
    .filter((name) => step.get(name) !== now.get(name))
    .join();
  if (!changed) return;
  clearTimeout(pendingAddress);
  const settle = () => history.replaceState(null, "", `#${step}`);
  if (changed === lastChanged && GRADUAL.includes(changed)) {
    pendingAddress = setTimeout(settle, SETTLE_MS);
  } else {
    settle();
    history.pushState(null, "", `#${now}`);
  }
  [step, lastChanged] = [now, changed];
}

function restoreStep() {
  clearTimeout(pendingAddress);
  pause();
  const restored = viewOfAddress();
  Object.assign(view, restored);
  [step, lastChanged] = [addressOfView(), null];
  change(restored);
}

watch(STEP_FIELDS, recordStep);
addEventListener("popstate", restoreStep);
