// Building blocks for the panels. Text only ever enters the page as text nodes.
"use strict";

const DATE_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

function byId(id) {
  return document.getElementById(id);
}

/** Children are elements or strings; empty ones are left out. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

function dot(colour) {
  const made = element("span", "dot");
  made.style.background = colour;
  return made;
}

/** A line of a list that leads to a memory. */
function memoryRow(memory, about) {
  return button(
    memory.stale ? "row stale" : "row",
    () => change({ selected: memory }),
    dot(`var(--${memory.kind})`),
    element("span", "name", memory.label),
    memory.stale && element("span", "muted", staleness(memory)),
    about && element("span", "about muted", about),
  );
}

/** The first few rows, and a button that brings more. */
function someRows(items, makeRow, limit) {
  const rows = items.slice(0, limit).map(makeRow);
  const rest = items.slice(limit);
  if (!rest.length) return rows;
  const expand = () => {
    const added = someRows(rest, makeRow, 200);
    more.replaceWith(...added);
    added[0].focus();
  };
  const more = button("row muted", expand, `${rest.length.toLocaleString()} more…`);
  return [...rows, more];
}

function byline(memory) {
  const parts = [memory.kind, memory.speaker, DATE_FORMAT.format(memory.at)].filter(Boolean);
  if (memory.stale) parts.push(staleness(memory));
  return element("p", "muted", dot(`var(--${memory.kind})`), " ", parts.join(" · "));
}

function staleness({ status }) {
  return status === "current" ? "outdated" : status;
}

function counted(count, one, many) {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

/** The first words, on one line and without the noisiest of Markdown. */
function excerpt(text, length) {
  const flat = text.slice(0, length * 4)
    .replace(/\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]/g, "$1")
    .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/^(#+|>) /gm, "")
    .replace(/\s+/g, " ")
    .trim();
  return flat.length > length ? `${flat.slice(0, length).trimEnd()}…` : flat;
}

function edgeName(type) {
  return type.replace("_", " ");
}
