// Finds and ranks the items for a query. The files of the index are scripts, since a page on disk cannot fetch.

// A shorter word must match whole; a longer one may be the opening of a term, at half the score.
const PREFIX_CHARS = 3;
const UNSPACED = charClass(SPELLING.unspaced);
const RUNS = new RegExp(`([${UNSPACED}]+)|[^${UNSPACED}]+`, "gu");
const segmenter = Intl.Segmenter && new Intl.Segmenter("zh", { granularity: "word" });
const loads = new Map();
const receivers = new Map();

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

// The words, and the stretches without spaces. Each knows its position, and which pair of quotes it stands in.
function parse(query) {
  const runs = [];
  let position = 0;
  query.split(/["“”]/).forEach((part, number) => {
    const words = fold(part).split(/[^\p{Alphabetic}\p{N}]+/u);
    for (const [text, unspaced] of words.flatMap((word) => [...word.matchAll(RUNS)])) {
      runs.push({ text, chars: unspaced && [...text], position, quote: number % 2 ? number : 0 });
      position += unspaced ? [...text].length : 1;
    }
  });
  return runs;
}

// How well a term of the index answers a word of the query, from 0 to 1.
function likeness(word, term, isExact) {
  if (term === word) return 1;
  if (isExact || word.length < PREFIX_CHARS) return 0;
  const isPlural = term.length >= PREFIX_CHARS && (word === `${term}s` || word === `${term}es`);
  return isPlural || term.startsWith(word) ? 0.5 : 0;
}

// For each item that has the word, its BM25 score and the word's positions.
async function lookUp(word, isExact, layout) {
  const shard = [...word].slice(0, 2).reduce((hash, char) => hash * 31 + char.codePointAt(0), 0) % layout.shards;
  const hits = new Map();
  for (const [term, numbers] of await load(`terms-${shard}`)) {
    const share = likeness(word, term, isExact);
    for (let at = 0; share && at < numbers.length; at += 3 + numbers[at + 2]) {
      const hit = hits.get(numbers[at]) ?? { score: 0, positions: [] };
      hit.score = Math.max(hit.score, share * numbers[at + 1]);
      for (let step = 0, position = 0; step < numbers[at + 2]; step++) {
        hit.positions.push((position += numbers[at + 3 + step]));
      }
      hits.set(numbers[at], hit);
    }
  }
  const rarity = Math.log(1 + layout.items / hits.size);
  hits.forEach((hit) => (hit.score *= rarity));
  return hits;
}

// Gives a run its `terms`, which a phrase has all of, and its `needs`: of each, an item must have one term.
async function resolve(run, layout) {
  const term = async (text, offset) => {
    const isExact = Boolean(run.chars || run.quote);
    return { text, isExact, position: run.position + offset, hits: await lookUp(text, isExact, layout) };
  };
  const { chars } = run;
  if (!chars || chars.length === 1) {
    const only = await term(run.text, 0);
    return { ...run, terms: [only], needs: [[only]] };
  }
  // Words may be typed with no space between them, so a character only needs one of its two neighbours.
  const pairs = await Promise.all(chars.slice(1).map((char, at) => term(chars[at] + char, at)));
  const needs = chars.map((_, at) => [pairs[at - 1], pairs[at]].filter(Boolean));
  // One that is a word needs neither, unless the dictionary has only cut up a name that the library knows.
  const isWord = [...(segmenter?.segment(run.text) ?? [])].flatMap(({ segment }) =>
    [...segment].map((char) => char === segment),
  );
  for (const [at, char] of chars.entries()) {
    if (!isWord[at]) continue;
    const alone = await term(char, at);
    const isInName = (isWord[at - 1] && pairs[at - 1].hits.size) || (isWord[at + 1] && pairs[at].hits.size);
    const isParticle = chars.length > 3 && alone.hits.size * 2 > layout.items;
    if (!isInName || isParticle) needs[at].push(alone);
  }
  return { ...run, terms: pairs, needs };
}

// The first position at which the item has the terms as the query has them, or Infinity.
function phraseAt(terms, item) {
  if (!terms.every((term) => term.hits.has(item))) return Infinity;
  const [first, ...others] = terms.map((term) => term.hits.get(item).positions.map((at) => at - term.position));
  const sets = others.map((starts) => new Set(starts));
  const whole = first.filter((start) => sets.every((starts) => starts.has(start)));
  return whole.reduce((a, b) => Math.min(a, b), Infinity) + terms[0].position;
}

// The items that have every word, best first, and the terms that were looked for.
async function rank(query, layout) {
  const runs = await Promise.all(parse(query).map((run) => resolve(run, layout)));
  const [phrase, needs] = [runs.flatMap((run) => run.terms), runs.flatMap((run) => run.needs)];
  const terms = [...new Set(needs.flat())];
  const quotes = [...new Set(runs.map((run) => run.quote))].filter(Boolean);
  const quoted = quotes.map((quote) => runs.filter((run) => run.quote === quote).flatMap((run) => run.terms));
  const candidates = new Set((needs[0] ?? []).flatMap((term) => [...term.hits.keys()]));
  const isFound = (item) =>
    needs.every((need) => need.some((term) => term.hits.has(item))) &&
    quoted.every((terms) => phraseAt(terms, item) < Infinity);
  const ranked = [...candidates].filter(isFound).map((item) => {
    const at = phraseAt(phrase, item);
    // One word is no phrase, and its weight already says whether it is in the title.
    const tier = phrase.length < 2 ? 0 : (at < Infinity) + (at < layout.titlePositions);
    return { item, tier, score: terms.reduce((sum, term) => sum + (term.hits.get(item)?.score ?? 0), 0) };
  });
  ranked.sort((a, b) => b.tier - a.tier || b.score - a.score || a.item - b.item);
  return { items: ranked.map(({ item }) => item), terms };
}
