// Renames and drops columns, and saves the result as a new wrappers.json.

const editable = (table) => table.columns.filter((column) => column.isField || column.derivedFrom);
const allTables = () => data.templates.flatMap((template) => template.tables);
const nameOf = (column) => column.newName ?? column.name;
const sourceOf = (table, column) => table.columns.find(({ name }) => name === column.derivedFrom);
const isDropped = (table, column) => Boolean(column.isDropped || sourceOf(table, column)?.isDropped);

function problemWith(table, column) {
  const name = nameOf(column);
  const isRival = (other) =>
    other !== column && !isDropped(table, other) && nameOf(other).toLowerCase() === name.toLowerCase();
  if (isDropped(table, column) || name === column.name) return null;
  if (!name) return `${column.name} needs a name`;
  if (name.startsWith("_")) return `${name}: names that start with _ are for bookkeeping`;
  return table.columns.some(isRival) ? `${table.name} has two columns called ${name}` : null;
}

function edited(wrappers) {
  for (const saved of wrappers.templates.flatMap((template) => template.tables)) {
    const table = allTables().find(({ name }) => name === saved.name);
    const keep = (entries) =>
      entries.flatMap((entry) => {
        const column = table?.columns.find(({ name }) => name === entry.name);
        if (!column) return [entry];
        const derived = entry.derived && keep(entry.derived);
        return column.isDropped ? [] : [{ ...entry, name: nameOf(column), derived }];
      });
    saved.fields = keep(saved.fields);
  }
  return wrappers;
}

function download(wrappersText) {
  const text = JSON.stringify(edited(JSON.parse(wrappersText)), null, 1);
  const href = URL.createObjectURL(new Blob([text, "\n"], { type: "application/json" }));
  html("a", { href, download: "wrappers.json" }).click();
}

function save(status) {
  if (data.wrappers) return download(data.wrappers);
  const refuse = () => status.replaceChildren("That is not the wrappers.json of this report.");
  const change = (event) => event.target.files[0].text().then(download).catch(refuse);
  html("input", { type: "file", accept: ".json", change }).click();
}

function showEdits() {
  const columns = allTables().flatMap((table) => editable(table).map((column) => ({ table, column })));
  const changes = columns.filter(({ column }) => column.isDropped || nameOf(column) !== column.name).length;
  const problem = columns.map(({ table, column }) => problemWith(table, column)).find(Boolean);
  const advice = `${count(changes, "change")}. Then run: unrender apply wrappers.json INPUT -o DIR`;
  const status = html("span", { role: "status", class: problem ? "bad" : null }, problem ?? advice);
  const label = data.wrappers ? "Save wrappers.json" : "Choose this report’s wrappers.json, and save a new one";
  const footer = document.querySelector("footer");
  footer.hidden = changes === 0;
  footer.replaceChildren(html("button", { disabled: Boolean(problem), click: () => save(status) }, label), status);
}
