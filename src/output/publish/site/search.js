// Searches the index in search/. Its files are scripts, since a page opened from disk cannot fetch.
"use strict";

const RESULTS_A_STEP = 20;
// A shorter word must match whole; a longer one may be the opening of a term, at half the score.
const PREFIX_CHARS = 3;

const [found, count, results, more, shelves] = ["found", "count", "results", "more", "shelves"].map((id) =>
  document.getElementById(id),
);
const input = document.querySelector("input[name=q]");
const loads = new Map();
const receivers = new Map();
let latest = 0;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function receive(name, data) {
  receivers.get(name)(data);
}

function load(name) {
  if (!loads.has(name)) {
    const loading = new Promise((resolve, reject) => {
      receivers.set(name, resolve);
      const onerror = () => {
        loads.delete(name);
        reject(new Error(`Cannot load search/${name}.js.`));
      };
      document.head.append(element("script", { src: `search/${name}.js`, onerror }));
    });
    loads.set(name, loading);
  }
  return loads.get(name);
}

// Words, and pairs of characters in scripts without spaces.
function terms(query, layout) {
  const ranges = layout.unspaced.map((ends) => ends.map((end) => String.fromCodePoint(end)).join("-")).join("");
  const runs = new RegExp(`([${ranges}]+)|[^${ranges}]+`, "gu");
  const words = query.toLowerCase().split(/[^\p{Alphabetic}\p{N}]+/u);
  const cut = ([run, unspaced]) => {
    const chars = [...run];
    return unspaced && chars.length > 1 ? chars.slice(1).map((char, at) => chars[at] + char) : [run];
  };
  return [...new Set(words.flatMap((word) => [...word.matchAll(runs)].flatMap(cut)))];
}

// BM25 for each item that has the word.
async function scores(word, layout) {
  const chars = [...word];
  const shard = chars.slice(0, 2).reduce((hash, char) => hash * 31 + char.codePointAt(0), 0) % layout.shards;
  const weights = new Map();
  for (const [term, postings] of await load(`terms-${shard}`)) {
    const share = term === word ? 1 : chars.length >= PREFIX_CHARS && term.startsWith(word) ? 0.5 : 0;
    for (let at = 0; share && at < postings.length; at += 2) {
      weights.set(postings[at], Math.max(weights.get(postings[at]) ?? 0, share * postings[at + 1]));
    }
  }
  const rarity = Math.log(1 + layout.items / weights.size);
  return new Map([...weights].map(([item, weight]) => [item, weight * rarity]));
}

// The items that have every word, best first.
async function rank(query, layout) {
  const byWord = await Promise.all(terms(query, layout).map((word) => scores(word, layout)));
  const items = [...(byWord[0]?.keys() ?? [])].filter((item) => byWord.every((word) => word.has(item)));
  const totals = items.map((item) => [item, byWord.reduce((sum, word) => sum + word.get(item), 0)]);
  return totals.sort((a, b) => b[1] - a[1] || a[0] - b[0]).map(([item]) => item);
}

async function card(item, layout) {
  const [slug, title, summary] = (await load(`items-${Math.floor(item / layout.itemsAFile)}`))[item % layout.itemsAFile];
  const entry = element("li", { dir: "auto" });
  entry.append(element("a", { href: `items/${slug}.html`, textContent: title }), element("p", { textContent: summary }));
  return entry;
}

async function show(wanted) {
  const [turn, query] = [++latest, input.value.trim()];
  found.hidden = !query;
  shelves.hidden = Boolean(query);
  if (!query) return;
  try {
    const layout = await load("layout");
    const items = await rank(query, layout);
    const cards = await Promise.all(items.slice(0, wanted).map((item) => card(item, layout)));
    if (turn !== latest) return;
    count.textContent = `${items.length} ${items.length === 1 ? "item" : "items"} for “${query}”`;
    results.replaceChildren(...cards);
    more.hidden = items.length <= wanted;
    more.onclick = () => show(wanted + RESULTS_A_STEP);
  } catch (error) {
    count.textContent = error.message;
    results.replaceChildren();
  }
}

input.value = new URLSearchParams(location.search).get("q") ?? input.value;
input.addEventListener("input", () => {
  show(RESULTS_A_STEP);
  history.replaceState(null, "", `?${new URLSearchParams({ q: input.value })}`);
});
show(RESULTS_A_STEP);
