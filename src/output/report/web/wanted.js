// The columns that serve a request, each of which can be changed for another.

const TYPES_FOR = { integer: ["integer", "number"], number: ["integer", "number"], date: ["date", "datetime"], datetime: ["date", "datetime"] };

const pointerOf = (template, wish) => ({ id: `${template.id}>${wish.name}` });

// Each wanted field that the user has pointed elsewhere, with its column.
function pointedIn(template) {
  const columns = template.tables.flatMap(columnsOf);
  const pointed = (data.wanted?.wishes ?? []).map((wish) => [wish.name, columns.find(({ id }) => id === editOf(pointerOf(template, wish)).column)]);
  return pointed.filter(([, column]) => column);
}

// A template gives the rows of one list, so only that and its page can serve.
function choicesFor(template, wish) {
  const others = pointedIn(template).filter(([name]) => name !== wish.name);
  const lists = [...template.servedLists, ...others.flatMap(([, column]) => column.table.lists)];
  const isServing = (list) => lists.some(({ slot, design }) => slot === list.slot && design === list.design);
  const tables = template.tables.filter((table) => table.role === "page" || !lists.length || table.lists.some(isServing));
  const fits = (column) => (TYPES_FOR[wish.type] ?? ["string", "array"]).includes(column.type);
  return tables.flatMap(columnsOf).filter(fits);
}

function pointer(template, wish, current) {
  const chosen = editOf(pointerOf(template, wish)).column;
  const option = (column) => {
    const label = `${nameOf(column.table)}.${nameOf(column)}: ${(examplesOf(column)[0] ?? "").slice(0, 40)}`;
    return html("option", { value: column.id, selected: column.id === chosen }, label);
  };
  const label = `Column for ${wish.name} in ${template.name}`;
  const choose = (event) => {
    change(pointerOf(template, wish), { column: event.target.value || undefined });
    showEdits();
    [...route().querySelectorAll("select")].find((node) => node.getAttribute("aria-label") === label).focus();
  };
  const choices = choicesFor(template, wish);
  const group = (name, isSpare) => html("optgroup", { label: name }, choices.filter((one) => !!one.isSpare === isSpare).map(option));
  return html("select", { "aria-label": label, change: choose }, html("option", { value: "" }, current), group("Columns", false), group("Left out", true));
}

function wantedView() {
  const { wishes, count: total, templates } = data.wanted;
  const text = (cell) => (Array.isArray(cell) ? cell.join("\n") : String(cell ?? ""));

  function group(template) {
    const { served = [], count: rows = 0, rows: first = [] } = templates.find(({ name }) => name === template.name) ?? {};
    const source = (wish) => {
      const found = served.find(({ field }) => field === wish.name);
      const current = found?.column ?? "not found, and so null";
      const column = wish.hasSelector ? current : pointer(template, wish, current);
      if (editOf(pointerOf(template, wish)).column) return [wish.name, column, "you", "", ""];
      if (!found) return [wish.name, column, "", "", ""];
      return [wish.name, column, found.by, found.sureness.toFixed(2), found.runner_up ? `${found.runner_up[0]} (${found.runner_up[1].toFixed(2)})` : "none"];
    };
    return [
      html("h2", {}, nameOf(template), " ", html("small", {}, count(rows, "row"))),
      plainTable(`Columns of ${template.name}`, ["field", "served by", "found by", "sureness", "runner-up"], wishes.map(source)),
      rows > 0 && plainTable(`First rows of ${template.name}`, ["page", ...wishes.map(({ name }) => name)], first.map((row) => row.map(text))),
    ];
  }

  const serves = (template) => templates.some(({ name }) => name === template.name);
  const sorted = data.templates.toSorted((a, b) => serves(b) - serves(a));
  return [html("h1", {}, `wanted: ${count(total, "row")}`), faint("Choose another column where a field has the wrong one. The rows are those of this run."), sorted.map(group)];
}
