// Writes the edits into a copy of wrappers.json.

// In the order that a design's alarms are sorted by.
const SYMPTOMS = ["surplus", "missing", "shape", "lead", "discord"];
const TAKES = ["text", "href", "src", "alt", "datetime", "attribute"];

// `sources` has each field as it was saved or offered.
function editedFields(table, sources) {
  const takenNames = new Set(columnsOf(table).filter(isKept).map(nameOf));
  return fieldsOf(table).flatMap((field) => {
    const saved = structuredClone(sources.get(field));
    const derived = field.derived.flatMap((column, place) => (isKept(column) ? { ...saved.derived[place], name: nameOf(column) } : []));
    if (!isKept(field) && !derived.length) return [];
    const name = isKept(field) ? nameOf(field) : takenNames.has(field.name) ? `${field.name}_source` : field.name;
    return { ...saved, name, hidden: !isKept(field) || undefined, derived: derived.length ? derived : undefined };
  });
}

function savedTable(table, tables) {
  return table.isSpare ? structuredClone(table.saved) : tables.find(({ name, wanted }) => !wanted && name === table.name);
}

// Makes `column` the one that gives the wanted field its values.
function point(saved, wish, column, sources, lists) {
  const { locators, multiple, cues, derived } = structuredClone(sources.get(fieldOf(column)));
  const serves = { column: `${nameOf(column.table)}.${nameOf(column)}, chosen in the report`, by: "name", sureness: 1 };
  if (column.source) {
    const reading = { ...derived[column.source.derived.indexOf(column)], name: undefined };
    Object.assign(serves, column.type === "string" ? { portion: { part: reading } } : { typed: reading });
  }
  const serving = saved.tables.filter(({ wanted }) => wanted);
  serving.forEach((table) => (table.fields = table.fields.filter(({ name }) => name !== wish)));
  let home = serving.find(({ role }) => role === column.table.role);
  if (!home) saved.tables.push((home = { name: "wanted", role: column.table.role, wanted: true, lists, fields: [] }));
  home.fields.push({ name: wish, multiple, serves, locators, cues });
}

// Adds the slots that the added columns need, and tells the design that what they find is no sign of a change.
function growPattern(saved, { design, slots, byLine }, added) {
  const { pattern, baseline } = saved.designs[design];
  const [all, known] = [[...pattern, ...slots], pattern.length];
  const locators = saved.tables.flatMap(({ fields }) => fields.flatMap((field) => field.locators)).filter((one) => (one.design ?? 0) === design);
  const lists = [...new Set(saved.tables.flatMap((table) => table.lists ?? []))].filter((one) => (one.design ?? 0) === design);
  const used = [...locators.flatMap(({ slot, by = [] }) => [slot, ...by]), ...lists.flatMap(({ slot, core = [] }) => [slot, ...core.flat()])];
  const opened = new Set();
  for (let slot of used) for (; slot >= known; slot = all[slot].parent) opened.add(all[slot].parent);
  const newIds = new Map();
  const renumber = (slot) => newIds.get(slot) ?? slot;
  for (const slot of slots.filter(({ parent }) => opened.has(parent))) {
    newIds.set(slot.id, pattern.length);
    pattern.push({ ...slot, id: pattern.length, parent: renumber(slot.parent) });
  }
  [...opened].filter((id) => id < known).forEach((id) => (pattern[id].by_line = byLine.includes(id) || undefined));
  const idle = [
    ...[...opened].map((slot) => ["surplus", renumber(slot), "text"]),
    ...added.flatMap(({ slot, take = "text" }) => SYMPTOMS.slice(1).map((symptom) => [symptom, renumber(slot), take])),
  ];
  locators.forEach((one) => Object.assign(one, { slot: renumber(one.slot), by: one.by?.map(renumber) }));
  lists.forEach((one) => Object.assign(one, { slot: renumber(one.slot), core: one.core?.map((core) => core.map(renumber)) }));
  const alarms = new Map([...idle.map((alarm) => [alarm, baseline.pages]), ...baseline.alarms].map((entry) => [String(entry[0]), entry]));
  const rank = ([[symptom, slot, take]]) => (SYMPTOMS.indexOf(symptom) * 2 ** 32 + slot) * 8 + TAKES.indexOf(take);
  baseline.alarms = [...alarms.values()].sort((a, b) => rank(a) - rank(b));
}

function editTemplate(template, saved) {
  const tables = new Map(template.tables.map((table) => [table, savedTable(table, saved.tables)]));
  const source = (field) => field.saved ?? tables.get(field.table).fields.find(({ name }) => name === field.name);
  const sources = new Map(template.tables.flatMap(({ fields }) => fields).map((field) => [field, source(field)]));
  const written = template.tables.filter(isWritten);
  const own = written.map((table) => ({ ...tables.get(table), name: nameOf(table), fields: editedFields(table, sources) }));
  Object.assign(saved, { name: nameOf(template), tables: [...own, ...saved.tables.filter(({ wanted }) => wanted)] });
  const pointed = pointedIn(template);
  pointed.forEach(([wish, column]) => point(saved, wish, column, sources, tables.get(column.table).lists));
  saved.tables = saved.tables.filter(({ fields }) => fields.length);
  const used = [...written.flatMap(columnsOf).filter(isKept), ...pointed.map(([, column]) => column)];
  const added = used.filter(({ isSpare }) => isSpare).map(fieldOf);
  const lists = added.filter(({ table }) => table.isSpare).flatMap(({ table }) => table.saved.lists ?? []);
  if (added.length) growPattern(saved, template.spare, [...added.map((field) => field.saved.locators[0]), ...lists]);
}

function edited(wrappers) {
  data.templates.forEach((template) => editTemplate(template, wrappers.templates[template.index]));
  for (const field of wrappers.templates.flatMap(({ tables }) => tables.flatMap(({ fields }) => fields))) {
    const target = data.templates.find(({ name }) => name === field.leads_to);
    const key = target?.tables.find(({ role }) => role === "page")?.fields.find(({ name }) => name === field.known_by);
    if (target) field.leads_to = nameOf(target);
    if (key) field.known_by = nameOf(key);
  }
  return wrappers;
}

function crc32(bytes) {
  const step = (sum) => (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  const table = Int32Array.from({ length: 256 }, (_, byte) => Array.from({ length: 8 }).reduce(step, byte));
  return ~bytes.reduce((sum, byte) => (sum >>> 8) ^ table[(sum ^ byte) & 255], -1) >>> 0;
}

function download(wrappersText) {
  const text = JSON.stringify(edited(JSON.parse(wrappersText)), null, 1);
  const href = URL.createObjectURL(new Blob([text, "\n"], { type: "application/json" }));
  html("a", { href, download: "wrappers.json" }).click();
}

function save(status) {
  if (data.wrappers) return download(data.wrappers);
  async function take(event) {
    const [file] = event.target.files;
    const text = (await file.text()).replaceAll("\r\n", "\n");
    if (crc32(new TextEncoder().encode(text)) === data.checksum) return download(text);
    status.className = "bad";
    status.textContent = `${file.name} is not the wrappers.json that was written with this report, or was changed since.`;
  }
  html("input", { type: "file", accept: ".json", change: take }).click();
}
