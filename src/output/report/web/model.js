// Gives each table one list of columns: its own, those that it left out, and the bookkeeping.
//
// A column is a field, or is derived from its `source`. A spare one has its `values` by sample page and row, and any
// other has the place of its `cell` in a row.

const SHOWN_ROWS = 20;

function addField(table, field, derived) {
  Object.assign(field, { table, id: `${table.id}.${field.name}`, isField: true });
  field.derived = derived.map((column) => ({ ...column, table, id: `${table.id}.${column.name}`, source: field }));
  table.fields.push(field);
}

function addSpare(table, { saved, types, sources, values, places }) {
  const column = (name, part) => ({ name, type: types[part], isSpare: true, values, part });
  const derived = (saved.derived ?? []).map(({ name }, place) => column(name, place + 1));
  addField(table, { ...column(saved.name, 0), saved, sources, places }, derived);
}

function spareTable(template, { saved, counts }, takenNames) {
  const stem = saved.role === "page" ? template.name : `${template.name}_${saved.name}`;
  let name = stem;
  for (let number = 2; takenNames.has(name.toLowerCase()); number++) name = `${stem}_${number}`;
  takenNames.add(name.toLowerCase());
  const rowsOf = ([specimen, rows]) => Array.from({ length: rows }, (_, place) => ({ specimen: Number(specimen), place }));
  const rows = Object.entries(counts).flatMap(rowsOf).slice(0, SHOWN_ROWS);
  const { role, lists = [] } = saved;
  const table = { id: name, name, template, isSpare: true, saved, role, lists, rows, fields: [], books: [] };
  template.tables.push(table);
  return table;
}

const tableNames = new Set(data.templates.flatMap(({ tables }) => tables.map(({ name }) => name.toLowerCase())));
for (const template of data.templates) {
  Object.assign(template, { id: `#${template.index}`, spare: spares[template.index] });
  for (const table of template.tables) {
    const { fields, books } = table;
    Object.assign(table, { id: table.name, template, fields: [] });
    fields.forEach(({ column, derived, ...field }) => addField(table, { ...column, ...field }, derived));
    table.books = books.map(({ column, keyTo }) => ({ ...column, table, keyTo }));
  }
  for (const offered of template.spare?.tables ?? []) {
    const table = template.tables[offered.home] ?? spareTable(template, offered, tableNames);
    offered.fields.forEach((field) => addSpare(table, field));
  }
}

const allTables = data.templates.flatMap((template) => template.tables);
const withDerived = (field) => [field, ...field.derived];
const fieldOf = (column) => column.source ?? column;
const placesOf = (column, { specimen, place }) => fieldOf(column).places?.[specimen]?.[place] ?? [];

function textOf(column, row) {
  const cell = column.isSpare ? column.values[row.specimen]?.[row.place]?.[column.part] : row.cells?.[column.cell];
  return [cell ?? ""].flat().join(" · ");
}

const examplesOf = (column) => [...new Set(column.table.rows.map((row) => textOf(column, row)).filter(Boolean))];

function origin(column) {
  if (column.source) return `from ${nameOf(column.source)}`;
  if (column.isField) return column.sources.join(", or ");
  return column.keyTo ? `key to ${column.keyTo}` : "bookkeeping";
}
