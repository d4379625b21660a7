// Shows the words of a query where an item has them.

const EXCERPT_CHARS = 200;
const LEAD_CHARS = 50;
// A word, or one character without spaces, with its marks.
const MARKS = "\\p{M}\\u00ad\\uff9e\\uff9f";
const DENSE = `[${UNSPACED}\\uff66-\\uff9d]`;
const UNITS = new RegExp(`${DENSE}[${MARKS}]*|(?:(?!${DENSE})[\\p{Alphabetic}\\p{N}${MARKS}])+`, "gu");
const IS_DENSE = new RegExp(DENSE, "u");

// Each place where the text has a term, in order.
function matches(text, terms) {
  const [found, spellings] = [[], new Map()];
  let before = { word: "", start: 0, end: -1 };
  for (const { 0: unit, index: start } of text.matchAll(UNITS)) {
    if (!spellings.has(unit)) spellings.set(unit, fold(unit));
    const [word, end] = [spellings.get(unit), start + unit.length];
    const pair = before.end === start && before.word + word;
    for (const term of terms) {
      if (term.text === pair) found.push({ term, start: before.start, end });
      else if (likeness(term.text, word, term.isExact)) found.push({ term, start, end });
    }
    before = { word, start, end };
  }
  return found.sort((a, b) => a.start - b.start);
}

// The text between two places as nodes, with its matches marked.
function marked(text, found, from = 0, to = text.length) {
  const spans = [];
  for (const { start, end } of found.filter(({ start, end }) => start >= from && end <= to)) {
    const last = spans.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else spans.push({ start, end });
  }
  const plain = (start, end) => text.slice(start, end).replace(/[\n\t]+/g, " · ");
  const nodes = spans.flatMap(({ start, end }, at) => [
    plain(spans[at - 1]?.end ?? from, start),
    element("mark", {}, text.slice(start, end)),
  ]);
  return [...nodes, plain(spans.at(-1)?.end ?? from, to)];
}

// The passage with the most terms, and of those the one where they stand closest. Null if the text has none.
function excerpt(text, terms) {
  const found = matches(text, terms);
  if (!found.length) return null;
  // Scripts without spaces say as much in half the characters.
  const scale = IS_DENSE.test(text.slice(found[0].start, found[0].end)) ? 0.5 : 1;
  const [length, lead] = [EXCERPT_CHARS * scale, LEAD_CHARS * scale];
  let best = { worth: -Infinity };
  found.forEach(({ start }, first) => {
    const seen = new Set();
    let end = start;
    for (let at = first; at < found.length && found[at].end <= start + length - lead; at++) {
      if (!seen.has(found[at].term.text)) end = found[at].end;
      seen.add(found[at].term.text);
    }
    const worth = seen.size * length - (seen.size > 1 ? end - start : 0);
    if (worth > best.worth) best = { worth, start };
  });
  const line = text.lastIndexOf("\n", best.start) + 1;
  let from = Math.max(line, best.start - lead);
  let to = Math.min(text.length, from + length);
  // Cut between words where there are spaces, and never inside a character.
  if (from > line) from += text.slice(from, best.start).indexOf(" ") + 1;
  if (to < text.length) to -= /\s\S{0,20}$|$/.exec(text.slice(best.start, to))[0].length;
  const whole = (at) => at - /[\udc00-\udfff]/.test(text.charAt(at));
  return [from > line ? "… " : "", ...marked(text, found, whole(from), whole(to)), to < text.length ? " …" : ""];
}
