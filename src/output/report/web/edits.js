// What the user has changed, by the id of a template, table or column. The browser keeps it for these wrappers.

const STORAGE_KEY = `unrender-report-${data.checksum}`;
let [edits, isRemembered] = [new Map(), true];
try {
  edits = new Map(JSON.parse(localStorage.getItem(STORAGE_KEY)));
} catch {
  isRemembered = false;
}

const editOf = (thing) => edits.get(thing.id) ?? {};
const isKeptAtFirst = (column) => !column.isSpare && column.cell !== null;
const isKept = (column) => editOf(column).isKept ?? isKeptAtFirst(column);
const isDropped = (table) => Boolean(editOf(table).isDropped);

function nameOf(thing) {
  const isNamesake = thing.template && thing.name === thing.template.name;
  return editOf(thing).name ?? (isNamesake ? nameOf(thing.template) : thing.name);
}

function fieldsOf(table) {
  const order = editOf(table).order ?? [];
  const rank = (field) => (order.includes(field.name) ? order.indexOf(field.name) : order.length + Number(!!field.isSpare));
  return table.fields.toSorted((a, b) => rank(a) - rank(b));
}

const columnsOf = (table) => fieldsOf(table).flatMap(withDerived);
const isWritten = (table) => !isDropped(table) && table.fields.flatMap(withDerived).some(isKept);

// `undefined` takes a change back.
function change(thing, patch) {
  const entries = Object.entries({ ...editOf(thing), ...patch }).filter(([, value]) => value !== undefined);
  if (entries.length) edits.set(thing.id, Object.fromEntries(entries));
  else edits.delete(thing.id);
}

const rename = (thing, name) => change(thing, { name: name.trim() === thing.name ? undefined : name.trim() });
const tick = (column, isTicked) => change(column, { isKept: isTicked === isKeptAtFirst(column) ? undefined : isTicked });

// What is derived follows its source, and can then be ticked by itself.
function keep(column, isTicked) {
  [column, ...(column.derived ?? [])].forEach((one) => tick(one, isTicked));
}

// `step` is -1 or 1, among the fields that are `listed`.
function move(field, step, listed) {
  const order = fieldsOf(field.table).filter((other) => other !== field);
  const neighbour = listed[listed.indexOf(field) + step];
  if (!neighbour) return;
  order.splice(order.indexOf(neighbour) + Math.max(step, 0), 0, field);
  change(field.table, { order: order.map(({ name }) => name) });
}

function problemWithColumn(column) {
  const name = nameOf(column);
  const isRival = (other) => other !== column && isKept(other) && nameOf(other).toLowerCase() === name.toLowerCase();
  if (!isKept(column) || isDropped(column.table) || (name === column.name && isKeptAtFirst(column))) return null;
  if (!name) return `${column.name} needs a name`;
  if (name.startsWith("_")) return `${name}: names that start with _ are for bookkeeping`;
  return column.table.fields.flatMap(withDerived).some(isRival) ? `${nameOf(column.table)} has two columns called ${name}` : null;
}

function problemWithName(thing) {
  const name = nameOf(thing);
  const others = thing.template ? allTables.filter(isWritten) : data.templates;
  if (name === thing.name || (thing.template && !isWritten(thing))) return null;
  if (!/^[\p{L}\p{N} -][\p{L}\p{N}_ -]{0,49}$/u.test(name)) return `${thing.name} needs a name of up to 50 letters, digits, spaces, _ and -`;
  if (["pages", "repairs", "doubts", "wanted"].includes(name.toLowerCase())) return `${name} is one of unrender’s own tables`;
  const isRival = (other) => other !== thing && nameOf(other).toLowerCase() === name.toLowerCase();
  return others.some(isRival) ? `two ${thing.template ? "tables" : "templates"} are called ${name}` : null;
}

function firstProblem() {
  const columns = allTables.flatMap((table) => table.fields.flatMap(withDerived)).filter(({ id }) => edits.has(id));
  return [...[...data.templates, ...allTables].map(problemWithName), ...columns.map(problemWithColumn)].find(Boolean);
}

function remember() {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...edits]));
  } catch {
    isRemembered = false;
  }
}

function showEdits() {
  remember();
  const problem = firstProblem();
  const caveat = isRemembered ? "" : " This browser will not keep them past a reload.";
  const advice = `${count(edits.size, "change")}.${caveat} Save, then run: unrender apply wrappers.json INPUT -o DIR`;
  const status = html("span", { role: "status", class: problem ? "bad" : null }, problem ?? advice);
  const label = data.wrappers ? "Save wrappers.json" : "Choose this report’s wrappers.json, and save a new one";
  const undo = () => {
    edits.clear();
    showEdits();
    route().focus();
  };
  const footer = document.querySelector("footer");
  footer.hidden = edits.size === 0;
  footer.replaceChildren(button(label, () => save(status), { disabled: Boolean(problem) }), button("Undo all", undo), status);
}
