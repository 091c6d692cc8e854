// Search by words, "quoted phrases" and #tags, as at the command line.
"use strict";

const QUERY_PART = /["“]([^"“”]+)["”]?|(\S+)/g;
const ANSWER_KINDS = ["episode", "fact"];

watch([...FILTERS, "query"], () => {
  const parts = [...folded(view.query).matchAll(QUERY_PART)];
  const found = parts.length ? search(parts) : null;
  view.matches = found?.filter((memory) => memory.shown) ?? null;
  view.hiddenMatches = found ? found.length - view.matches.length : 0;
});

function search(parts) {
  const tests = parts.map(([, phrase, word]) => (phrase ? hasPhrase(phrase) : hasWord(word)));
  const words = parts.map(([, phrase, word]) => phrase ?? word);
  const matching = memories.filter((memory) => tests.every((test) => test(memory)));
  // What replaced a match is wanted too, though it may have none of the words.
  const found = new Set([...matching, ...matching.map(whatStands), ...withId(words)]);
  const rank = (memory) => {
    const name = folded(memory.label);
    const isNamed = words.every((word) => name.includes(word)) + (name === words.join(" "));
    return 8 * memory.stale + 4 * ANSWER_KINDS.includes(memory.kind) - isNamed;
  };
  return [...found]
    .map((memory) => ({ memory, rank: rank(memory) }))
    .sort((a, b) => a.rank - b.rank || b.memory.at - a.memory.at)
    .map(({ memory }) => memory);
}

function hasWord(word) {
  const inText = (memory) => searchable(memory).includes(word);
  // A tag covers those nested under it.
  const tagged = (memory) => memory.tags.some((tag) => `#${folded(tag)}/`.startsWith(`${word}/`));
  return word.startsWith("#") && memories.some(tagged) ? tagged : inText;
}

function hasPhrase(phrase) {
  const spaced = (text) => ` ${text.split(/[^\p{L}\p{M}\p{N}]+/u).filter(Boolean).join(" ")} `;
  const isUnspaced = /[\u0e00-\u0e7f\u3040-\u9fff]/.test(phrase);
  const wanted = isUnspaced ? spaced(phrase).trim() : spaced(phrase);
  return (memory) => spaced(searchable(memory)).includes(wanted);
}

function whatStands(memory) {
  const seen = new Set([memory]);
  while (memory.stale && memory.successor && !seen.has(memory.successor)) {
    seen.add(memory = memory.successor);
  }
  return memory;
}

function searchable(memory) {
  const { label, title, question, text, ref, tags, aliases = [] } = memory;
  if (memory.searched?.text !== text) {
    const all = folded([label, title, question, text, ref, ...tags, ...aliases].join("\n"));
    memory.searched = { text, all };
  }
  return memory.searched.all;
}

function withId([word, ...rest]) {
  return rest.length || word.length < 4 ? [] : memories.filter(({ id }) => id.startsWith(word));
}
