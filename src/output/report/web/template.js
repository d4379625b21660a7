// One template: its tables, beside a sample page that shows where a cell came from.

const FRAME_STYLE = `
  html { padding: 0.5em; }
  a[data-names] { color: #1460c4; }
  img { display: inline-block; min-width: 1.5em; min-height: 1.5em; max-width: 100%; background: #e6e9ed; }
  .unrender-mark { background: #ffe680 !important; color: black !important; outline: 2px solid #e0a800 !important; }`;

function viewer(template) {
  const specimens = specimensOf(template);
  // No script can run in the frame. The same origin only lets the report mark a place in it.
  const frame = html("iframe", { sandbox: "allow-same-origin", title: "Sample page", tabindex: -1, load: mark });
  const status = html("p", { role: "status", class: "faint" });
  const options = specimens.map((specimen) => html("option", {}, specimen.url ?? specimen.page));
  const change = () => show(specimens[chooser.selectedIndex], [], "");
  const chooser = html("select", { "aria-label": "Sample page", change }, options);
  let [shown, wanted] = [undefined, []];

  function mark() {
    const page = frame.contentDocument;
    if (!page?.head) return;
    if (!page.head.querySelector("[data-report]")) page.head.append(html("style", { "data-report": "" }, FRAME_STYLE));
    page.querySelectorAll(".unrender-mark").forEach((node) => node.classList.remove("unrender-mark"));
    const nodes = wanted.flatMap((place) => nodesAt(page, place));
    nodes.forEach((node) => node.classList.add("unrender-mark"));
    if (!nodes.length) return;
    nodes.forEach(reveal);
    const { left, top } = nodes[0].getBoundingClientRect();
    const view = frame.contentWindow;
    view.scrollTo(Math.max(0, view.scrollX + left - view.innerWidth / 2), view.scrollY + top - view.innerHeight / 3);
  }

  function show(specimen, places, message) {
    wanted = places;
    status.textContent = specimen?.html ? message || "Choose a cell to see its place in the page." : "";
    if (specimen === shown) return mark();
    shown = specimen;
    chooser.selectedIndex = specimens.indexOf(specimen);
    frame.srcdoc = specimen?.html ?? "<p>The report holds no copy of this page.";
  }

  show(specimens[0] ?? null, [], "");
  return { node: html("aside", {}, chooser, status, frame), show };
}

function nodesAt(page, { start, end, address }) {
  const isNamed = (node) => node.dataset.names.includes(address);
  const isInside = (node) => Number(node.getAttribute("from")) < end && Number(node.getAttribute("to")) > start;
  if (address) return [...page.querySelectorAll("[data-names]")].filter(isNamed).slice(0, 1);
  return [...page.querySelectorAll("page-text")].filter(isInside);
}

// Tabs and folds that the page's scripts would open.
function reveal(node) {
  for (let above = node; above; above = above.parentElement) {
    if (above.localName === "details") above.open = true;
    if (getComputedStyle(above).display === "none") above.style.setProperty("display", "block", "important");
  }
}

function origin(column) {
  if (column.derivedFrom) return `from ${column.derivedFrom}`;
  if (column.isField) return column.sources.join(", or ");
  return column.keyTo ? `key to ${column.keyTo}` : "bookkeeping";
}

function heading(table, column, refresh) {
  const share = table.count ? Math.floor((100 * column.filled) / table.count) : 0;
  const edit = (change) => (event) => {
    Object.assign(column, change(event.target));
    refresh();
  };
  const keep = { type: "checkbox", "aria-label": `Keep ${column.name}`, checked: !column.isDropped };
  const name = { type: "text", "aria-label": `Name of ${column.name}`, value: nameOf(column), spellcheck: "false" };
  const controls = editable(table).includes(column) && [
    html("input", { ...keep, change: edit((box) => ({ isDropped: !box.checked })) }),
    html("input", { ...name, input: edit((field) => ({ newName: field.value.trim() })) }),
  ];
  const bar = html("div", { class: "fill", style: `--share: ${share}%` });
  const type = html("small", {}, `${column.type}, ${share}% filled`);
  const source = html("small", { title: origin(column) }, origin(column));
  return html("th", { scope: "col" }, controls || column.name, bar, type, source);
}

function tableView(table, show) {
  // The data comes first here, and the bookkeeping last.
  const columns = [...new Set([...editable(table), ...table.columns])];
  const placeOf = (column) => table.columns.indexOf(column);

  function choose(cell, row, column) {
    document.querySelector("td[aria-selected]")?.removeAttribute("aria-selected");
    grid.querySelector("td[tabindex='0']").tabIndex = -1;
    cell.setAttribute("aria-selected", "true");
    cell.tabIndex = 0;
    const places = row.places[placeOf(sourceOf(table, column) ?? column)] ?? [];
    const key = places.find((place) => place.key)?.key;
    const where = key ? `is embedded data, which the page does not show: ${key}` : `comes from ${origin(sourceOf(table, column) ?? column)}`;
    show(data.specimens[row.specimen] ?? null, places, `${nameOf(column)} ${places.length ? where : "has no place in this page"}`);
  }

  function move(event) {
    const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
    if (down === undefined) return;
    event.preventDefault();
    body.rows[event.target.parentElement.sectionRowIndex + down]?.cells[event.target.cellIndex + right]?.focus();
  }

  function refresh() {
    columns.forEach((column, place) => {
      for (const row of grid.rows) row.cells[place].classList.toggle("dropped", isDropped(table, column));
      const field = grid.rows[0].cells[place].querySelector("[type=text]");
      field?.setAttribute("aria-invalid", Boolean(problemWith(table, column)));
    });
    showEdits();
  }

  const cell = (row, column) => {
    const text = [row.cells[placeOf(column)] ?? ""].flat().join(" · ");
    const tabindex = row === table.rows[0] && column === columns[0] ? 0 : -1;
    return html("td", { class: column.type, title: text, tabindex, focus: (event) => choose(event.target, row, column) }, text);
  };
  const rows = table.rows.map((row) => html("tr", {}, columns.map((column) => cell(row, column))));
  const body = html("tbody", { keydown: move }, rows);
  const head = html("thead", {}, html("tr", {}, columns.map((column) => heading(table, column, refresh))));
  const grid = html("table", { class: "data", role: "grid", "aria-label": table.name }, head, body);
  refresh();
  const role = table.role === "page" ? "one for each page" : table.main ? "the main list" : "a list";
  const part = table.rows.length < table.count ? `; the first ${table.rows.length}` : "";
  const title = html("h2", {}, table.name, " ", html("small", {}, `${count(table.count, "row")}, ${role}${part}`));
  return [title, html("div", { class: "scroll" }, grid)];
}

function templateView(template) {
  const { node, show } = viewer(template);
  const tables = template.tables.toSorted((a, b) => b.main - a.main).map((table) => tableView(table, show));
  const advice = `${count(template.pages, "page")}. Type over a column’s name to rename it, or untick it to drop it.`;
  const left = html("div", {}, html("h1", {}, dot(template), template.name), html("p", { class: "faint" }, advice), tables);
  return [html("div", { class: "split" }, left, node)];
}
