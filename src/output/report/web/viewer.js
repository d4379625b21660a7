// A sample page. It marks the place of a cell, and offers a value that is clicked as a new column.

const FRAME_STYLE = `
  html { padding: 0.5em; }
  a[data-node] { color: #1460c4; }
  img { display: inline-block; min-width: 1.5em; min-height: 1.5em; max-width: 100%; background: #e6e9ed; }
  page-text:hover, img:hover { outline: 1px dashed #1460c4 !important; cursor: pointer; }
  .unrender-mark { background: #ffe680 !important; color: black !important; outline: 2px solid #e0a800 !important; }`;
const HINT = "Choose a cell to see its place. Click a value here to make it a column.";
const OFFERED = 6;

const spanOf = (node) => ["from", "to"].map((end) => Number(node.getAttribute(end)));
const overlaps = ([start, end], [from, to]) => from < end && to > start;

function nodesAt(page, places) {
  const spans = places.filter(Array.isArray);
  const texts = [...page.querySelectorAll("page-text")].filter((node) => spans.some((span) => overlaps(span, spanOf(node))));
  return [...places.filter(Number.isInteger).flatMap((id) => page.querySelector(`[data-node="${id}"]`) ?? []), ...texts];
}

// Opens the tabs and folds that the page's scripts would, and gives a size to what its missing sheets would.
function reveal(node) {
  const force = (element, styles) => Object.entries(styles).forEach(([name, value]) => element.style.setProperty(name, value, "important"));
  const isTiny = (element) => Math.min(element.getBoundingClientRect().width, element.getBoundingClientRect().height) < 4;
  const path = [];
  for (let above = node; above; above = above.parentElement) path.unshift(above);
  for (const above of path) {
    const { display, visibility, opacity, overflow, fontSize, textIndent, clip, clipPath } = getComputedStyle(above);
    if (above.localName === "details") above.open = true;
    if (display === "none") force(above, { display: "block" });
    if (visibility !== "visible" || opacity === "0") force(above, { visibility: "visible", opacity: "1" });
    if (parseFloat(fontSize) < 4) force(above, { "font-size": "14px" });
    if (parseFloat(textIndent) < -100) force(above, { "text-indent": "0" });
    if (clip !== "auto" || clipPath !== "none") force(above, { clip: "auto", "clip-path": "none" });
    if (above.getBoundingClientRect().right < -above.ownerDocument.defaultView.scrollX) force(above, { position: "static", margin: "0", transform: "none" });
    if (overflow !== "visible" && isTiny(above)) force(above, { overflow: "visible", width: "auto", height: "auto", "max-height": "none" });
  }
  if (isTiny(node)) force(node, { display: "inline-block", "min-width": "20px", "min-height": "20px" });
}

// The fields that have a value in what was clicked, the most exact first.
function fieldsAt(template, specimen, target) {
  const text = target.closest("page-text");
  const elements = [target.closest("img[data-node]"), target.closest("a[data-node]")].map((node) => Number(node?.dataset.node));
  const looseness = (place) => {
    if (Array.isArray(place)) return text && overlaps(place, spanOf(text)) ? place[1] - place[0] : Infinity;
    // An image is itself, and a link comes after its words.
    return [0, text ? spanOf(text)[1] - spanOf(text)[0] + 1 : 1][elements.indexOf(place)] ?? Infinity;
  };
  const found = template.tables.flatMap(({ fields }) => fields).flatMap((field) => {
    const rows = (field.places[specimen] ?? []).map((places) => Math.min(...places.map(looseness)));
    const isText = (field.saved?.locators[0].take ?? "text") === "text";
    return { field, place: rows.indexOf(Math.min(...rows)), specimen, looseness: Math.min(...rows) + (isText ? 0 : 0.5) };
  });
  return found.filter(({ looseness }) => looseness < Infinity).sort((a, b) => a.looseness - b.looseness || isKept(b.field) - isKept(a.field));
}

// `added` is told of each field that the user adds, and of the row that was clicked.
function viewer(template, added) {
  const specimens = specimensOf(template);
  // No script can run in the frame. The same origin only lets the report work on it.
  const frame = html("iframe", { sandbox: "allow-same-origin", title: "Sample page", tabindex: -1, load: () => mark(true) });
  const [status, offer] = [html("p", { role: "status", class: "faint" }), html("div", {})];
  const options = specimens.map((specimen) => html("option", {}, specimen.url ?? specimen.page));
  const chooser = html("select", { "aria-label": "Sample page", change: () => show(specimens[chooser.selectedIndex], [], HINT) }, options);
  let [shown, marked] = [undefined, []];

  function mark(scrolls) {
    const page = frame.contentDocument;
    if (!page?.head) return;
    if (!page.head.querySelector("[data-report]")) {
      page.head.append(html("style", { "data-report": "" }, FRAME_STYLE));
      page.addEventListener("click", pick);
    }
    page.querySelectorAll(".unrender-mark").forEach((node) => node.classList.remove("unrender-mark"));
    const nodes = nodesAt(page, marked);
    nodes.forEach((node) => node.classList.add("unrender-mark"));
    if (!nodes.length || !scrolls) return;
    nodes.forEach(reveal);
    const { left, top } = nodes[0].getBoundingClientRect();
    const view = frame.contentWindow;
    view.scrollTo(Math.max(0, view.scrollX + left - view.innerWidth / 2), view.scrollY + top - view.innerHeight / 3);
  }

  function show(specimen, places, message, scrolls = true) {
    marked = places;
    status.textContent = specimen?.html ? message : "";
    offer.replaceChildren();
    if (specimen === shown) return mark(scrolls);
    shown = specimen;
    chooser.selectedIndex = specimens.indexOf(specimen);
    frame.srcdoc = specimen?.html ?? "<p>This page is too large for the report to hold.";
  }

  function pick(event) {
    event.preventDefault();
    if (!event.target.closest("page-text, [data-node]")) return;
    const found = fieldsAt(template, data.specimens.indexOf(shown), event.target);
    const isIn = ({ field }) => isKept(field) && !isDropped(field.table);
    const [best] = found;
    const choices = found.filter((one) => !isIn(one)).slice(0, OFFERED);
    if (!best) {
      const why = template.spare ? "The template has no place for this." : "The report had no room for what this template leaves out.";
      return show(shown, [], `${why} Ask for it with --like or --field.`, false);
    }
    const words = isIn(best) ? `This is ${nameOf(best.field)} in ${nameOf(best.field.table)}.` : "No column has just this.";
    show(shown, placesOf(best.field, best), words, false);
    if (choices.length) ask(choices, !isIn(best));
  }

  function ask(choices, isMeant) {
    const label = ({ field, ...row }) => `${(textOf(field, row) || examplesOf(field)[0] || field.name).slice(0, 60)} (${field.sources[0]})`;
    const chosen = () => choices[list.selectedIndex];
    const preview = () => {
      name.value = nameOf(chosen().field);
      marked = (chosen().field.places[chosen().specimen] ?? []).flat();
      mark(false);
    };
    const list = html("select", { "aria-label": "Value to add", change: preview }, choices.map((one) => html("option", {}, label(one))));
    const name = html("input", { type: "text", "aria-label": "Name of the new column", value: nameOf(choices[0].field), spellcheck: "false" });
    const add = () => {
      const { field } = chosen();
      rename(field, name.value);
      field.derived.forEach((column) => rename(column, column.name.replace(field.name, () => nameOf(field))));
      keep(field, true);
      change(field.table, { isDropped: undefined });
      added(chosen());
    };
    name.addEventListener("keydown", (event) => event.key === "Enter" && add());
    offer.replaceChildren(html("div", { class: "offer" }, list, name, button("Add column", add)));
    if (!isMeant) return;
    preview();
    name.focus({ preventScroll: true });
    name.select();
  }

  show(specimens[0] ?? null, [], HINT);
  return { node: html("aside", { "aria-label": "Sample page" }, chooser, status, frame, offer), show };
}
