// One template: its tables, beside a sample page that shows where a cell came from.

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Home: [0, -1e6], End: [0, 1e6], PageUp: [-10, 0], PageDown: [10, 0] };

function heading(column) {
  const share = column.table.count ? Math.floor((100 * column.filled) / column.table.count) : 0;
  const isNew = !isKeptAtFirst(column);
  const bar = html("div", { class: "fill", style: `--share: ${isNew ? 0 : share}%` });
  const type = html("small", {}, `${column.type}, ${isNew ? "added" : `${share}% filled`}`);
  return html("th", { scope: "col" }, nameOf(column), bar, type, html("small", { title: origin(column) }, origin(column)));
}

function whereabouts(column, row) {
  const places = placesOf(column, row);
  if (!fieldOf(column).isField) return `is ${origin(column)}`;
  if (!places.length) return textOf(column, row) ? "has no place in this page" : "is empty in this row";
  return `${places[0] === null ? "is embedded data, which the page does not show:" : "comes from"} ${origin(fieldOf(column))}`;
}

// One stop of the Tab key, in which the arrow keys move.
function grid(table, columns, show) {
  function choose(cell, row, column) {
    document.querySelector("td[aria-selected]")?.removeAttribute("aria-selected");
    body.querySelector("td[tabindex='0']").tabIndex = -1;
    cell.setAttribute("aria-selected", "true");
    cell.tabIndex = 0;
    box.style.scrollPaddingTop = `${head.offsetHeight}px`;
    cell.scrollIntoView({ block: "nearest", inline: "nearest" });
    show(data.specimens[row.specimen], placesOf(column, row), `${nameOf(column)} ${whereabouts(column, row)}`);
  }

  function step(event) {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    const near = (all, place) => all[Math.max(0, Math.min(all.length - 1, place))];
    const [down, right] = STEPS[event.key];
    const { cells } = near(body.rows, event.target.parentElement.sectionRowIndex + down);
    near(cells, event.target.cellIndex + right).focus({ preventScroll: true });
  }

  const cell = (row, column) => {
    const [text, tabindex] = [textOf(column, row), row === table.rows[0] && column === columns[0] ? 0 : -1];
    return html("td", { class: column.type, title: text, tabindex, focus: (event) => choose(event.target, row, column) }, text);
  };
  const body = html("tbody", { keydown: step }, table.rows.map((row) => html("tr", {}, columns.map((column) => cell(row, column)))));
  const head = html("thead", {}, html("tr", {}, columns.map(heading)));
  const whole = html("table", { class: "data", role: "grid", "aria-label": nameOf(table) }, head, body);
  const box = html("div", { class: "scroll", tabindex: table.rows.length ? null : 0 }, whole);
  return box;
}

function describeRows(table) {
  const role = table.role === "page" ? "one for each page" : table.main ? "the main list" : "a list";
  if (table.isSpare) return `left out, ${role}`;
  const part = table.rows.length < table.count ? `; ${table.rows.length} from the sample pages` : "";
  return `${count(table.count, "row")}, ${role}${part}`;
}

function tableView(table, search, show, refreshAll) {
  const [rows, title] = [html("div", {}), html("span", {})];
  const list = columnList(table, search, refreshAll);
  const name = nameField(table, `Name of the table ${table.name}`, problemWithName, refreshAll);
  const drop = button("", () => {
    change(table, { isDropped: !isDropped(table) || undefined });
    refreshAll();
  });
  const tools = html("p", { class: "tools" }, html("label", {}, "Table ", name), drop);
  list.node.querySelector("summary").after(tools);
  const node = html("section", {}, html("h2", {}, title, " ", html("small", {}, describeRows(table))), rows, list.node);

  function refresh() {
    const kept = columnsOf(table).filter(isKept);
    const columns = [...kept, ...table.books].filter((column) => isFound(column, search.value));
    const left = rows.firstChild?.scrollLeft ?? 0;
    title.textContent = nameOf(table);
    title.className = isWritten(table) || table.isSpare ? "" : "dropped";
    drop.textContent = `${isDropped(table) ? "Keep" : "Drop"} the table`;
    if (document.activeElement !== name) name.value = nameOf(table);
    rows.replaceChildren(isWritten(table) && columns.length ? grid(table, columns, show) : "");
    if (rows.firstElementChild) rows.firstElementChild.scrollLeft = left;
    // A list that was left out stays out of the way, until it is searched for.
    const isSought = search.value.trim() !== "" && columnsOf(table).some((column) => isFound(column, search.value));
    node.hidden = Boolean(table.isSpare) && !kept.length && !isSought && !list.node.open && !editOf(table).order;
    return isSought;
  }

  function focusOn(field, clicked) {
    list.draw();
    const row = table.rows.findIndex(({ specimen, place }) => specimen === clicked.specimen && place === clicked.place);
    const column = columnsOf(table).filter(isKept).indexOf(field);
    rows.querySelector("thead")?.rows[0].cells[column].scrollIntoView({ block: "nearest", inline: "center" });
    rows.querySelector("tbody")?.rows[row]?.cells[column].focus();
    if (row < 0) show(data.specimens[clicked.specimen], placesOf(field, clicked), `${nameOf(field)} is added.`, false);
  }

  return { table, node, list, refresh, focusOn };
}

function templateView(template) {
  const { node: aside, show } = viewer(template, ({ field, ...row }) => {
    search.value = "";
    refresh();
    views.find(({ table }) => table === field.table).focusOn(field, row);
  });
  const refresh = () => {
    views.forEach((view) => view.refresh());
    showEdits();
    showNames();
  };
  const find = () => views.forEach(({ list, refresh }) => ((list.node.open = refresh()), list.draw()));
  const search = html("input", { type: "search", "aria-label": "Search columns", placeholder: "Search columns and values", input: find });
  const views = template.tables.toSorted((a, b) => !!b.main - !!a.main).map((table) => tableView(table, search, show, refresh));
  const leftOut = views.filter(({ table }) => table.isSpare);
  const showLeftOut = (event) => {
    leftOut.forEach(({ list, refresh }) => ((list.node.open = true), refresh()));
    leftOut[0].list.node.querySelector("summary").focus();
    event.target.remove();
  };
  views.forEach((view) => view.refresh());
  const name = nameField(template, "Name of the template", problemWithName, refresh);
  const title = html("h1", {}, dot(template), html("span", { "data-names": template.id }, nameOf(template)));
  const tools = html("p", { class: "tools" }, html("label", {}, "Template ", name), search);
  const more = leftOut.length > 0 && html("p", { class: "more" }, button(`Show ${count(leftOut.length, "table")} left out`, showLeftOut));
  const left = html("div", {}, title, faint(count(template.pages, "page")), tools, views.map((view) => view.node), more);
  return [html("div", { class: "split" }, left, aside)];
}
