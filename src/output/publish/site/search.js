// The front page: the search box, the filters and the results.

const RESULTS_A_STEP = 20;
const input = document.querySelector("input[name=q]");
const libraryName = document.title;
// Each facet with its control. They are made once, so that the focus stays in one that is being used.
let filters;
let latest = 0;

const isFilter = (key) => key === "topic" || key === "template" || key.startsWith("field.");
const filterKeys = () => [...state.keys()].filter(isFilter);

function makeFilter({ key, label, values }) {
  const select = element("select", { name: key, ariaLabel: label });
  select.onchange = () => update({ [key]: select.value, all: "1" });
  const control = element("label", {}, label, select);
  byId(key.startsWith("field.") ? "field-filters" : "filters").append(control);
  if (key.startsWith("field.") && state.has(key)) byId("by-field").open = true;
  return { key, select, control, values: new Map(values.map(([name, items]) => [name, new Set(items)])) };
}

// The items that pass every filter but `skipped`.
function filtered(items, skipped) {
  const chosen = filters.filter((filter) => filter !== skipped && state.has(filter.key));
  return items.filter((item) => chosen.every(({ key, values }) => values.get(state.get(key))?.has(item)));
}

// Each filter offers the values that would leave a result, with their number.
function offer(items) {
  for (const filter of filters) {
    const [left, chosen] = [new Set(filtered(items, filter)), state.get(filter.key)];
    const counts = new Map(chosen ? [[chosen, 0]] : []);
    for (const [name, holders] of filter.values) {
      const count = [...holders].filter((item) => left.has(item)).length;
      if (count) counts.set(name, count);
    }
    const shown = (name) => (filter.key === "template" ? name.replaceAll("_", " ") : name);
    const sorted = [...counts].sort(([a], [b]) => a.localeCompare(b, undefined, { numeric: true }));
    const options = sorted.map(([name, count]) => new Option(`${shown(name)} (${count})`, name));
    filter.select.replaceChildren(new Option("Any", ""), ...options);
    filter.select.value = chosen ?? "";
    filter.control.hidden = !options.length;
  }
  byId("by-field").hidden = !byId("field-filters").querySelector("label:not([hidden])");
}

async function card(item, terms, layout) {
  const file = layout.starts.findLastIndex((start) => start <= item);
  const [slug, title, source, summary, text] = (await load(`items-${file}`))[item - layout.starts[file]];
  const link = element("a", { href: `items/${slug}.html` }, ...marked(title, matches(title, terms)));
  const passage = (terms.length && excerpt(text, terms)) || [summary];
  return element("li", { dir: "auto" }, link, element("small", {}, source), element("p", {}, ...passage));
}

async function show() {
  const [turn, query] = [++latest, (state.get("q") ?? "").trim()];
  const isSearch = Boolean(query) || state.has("all") || filterKeys().length > 0;
  byId("found").hidden = !isSearch;
  byId("shelves").hidden = isSearch;
  document.title = query ? `${query} · ${libraryName}` : libraryName;
  if (!isSearch) return;
  try {
    const [layout, facets] = await Promise.all([load("layout"), load("facets")]);
    filters ??= facets.map(makeFilter);
    const found = query ? await rank(query, layout) : { items: [...Array(layout.items).keys()], terms: [] };
    const [items, wanted] = [filtered(found.items), Number(state.get("n")) || RESULTS_A_STEP];
    const cards = await Promise.all(items.slice(0, wanted).map((item) => card(item, found.terms, layout)));
    if (turn !== latest) return;
    offer(found.items);
    byId("count").textContent = counted(items.length, "item") + (query ? ` for “${query}”` : "");
    byId("results").replaceChildren(...cards);
    byId("clear").hidden = !filterKeys().length;
    byId("more").hidden = items.length <= wanted;
  } catch (error) {
    if (turn !== latest) return;
    byId("count").textContent = error.message;
    byId("results").replaceChildren();
  }
}

function update(values) {
  change({ n: "", ...values });
  return show();
}

input.addEventListener("input", () => update({ q: input.value, all: "" }));
// Sending the form would lose the filters.
input.form.addEventListener("submit", (event) => event.preventDefault());
byId("clear").onclick = () => {
  update({ ...Object.fromEntries(filterKeys().map((key) => [key, ""])), all: "1" });
  input.focus();
};
byId("more").onclick = async () => {
  const shown = byId("results").children.length;
  await update({ n: shown + RESULTS_A_STEP });
  byId("results").children[shown]?.firstChild.focus({ preventScroll: true });
};
input.value = state.get("q") ?? "";
show().then(scrollBack);
