// The toolbar, the keys, and the first view.
"use strict";

const otherTheme = () => (view.theme === "dark" ? "light" : "dark");
watch(["theme"], () => { byId("theme").textContent = view.theme === "dark" ? "Light" : "Dark"; });

const closePanel = () => change({ selected: null, community: null });
const actions = {
  "zoom-in": () => zoomBy(1.6),
  "zoom-out": () => zoomBy(1 / 1.6),
  "fit": () => flyTo(islands.filter((island) => island.count)),
  "theme": () => change({ theme: otherTheme() }),
  "show-licences": () => byId("licences").showModal(),
  "close": closePanel,
};
for (const [id, act] of Object.entries(actions)) byId(id).addEventListener("click", act);

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !byId("licences").open) closePanel();
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").select();
  }
});

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (prefersDark.matches ? "dark" : "light");
prefersDark.addEventListener("change", () => change({ theme: systemTheme() }));

// On a phone the map needs the room.
byId("filters").open = innerWidth > 760;
change({ ...view, theme: systemTheme() });
flyTo(islands, 0);
restoreStep();
new ResizeObserver(fillContainer).observe(byId("map"));
