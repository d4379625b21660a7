// A table that sorts and filters. The script with its rows calls `showTable`.

const ROWS_A_STEP = 100;
const LONG_CHARS = 60;
const HINTS = { number: "> 10, 5..20", date: "> 2024-05", text: "" };
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

// The least and the greatest value that a typed bound stands for: `2024` is a whole year.
function span(text, kind) {
  if (kind === "number") return /^-?\d+(\.\d+)?$/.test(text) ? [Number(text), Number(text)] : null;
  const digits = /^\d{4}(-\d\d){0,2}$/.test(text) && text.replaceAll("-", "");
  return digits ? ["0", "9"].map((fill) => Number(digits.padEnd(14, fill))) : null;
}

// A test of a number or date, if the filter is a comparison or a range.
function comparison(filter, kind) {
  const [, sign, bound] = /^([<>]=?|=)\s*(.+)$/.exec(filter) ?? [];
  const spans = (sign ? [bound] : filter.split("..")).map((text) => span(text.trim(), kind));
  if (kind === "text" || spans.includes(null) || (!sign && spans.length !== 2)) return null;
  const [low, high] = [spans[0][0], spans.at(-1)[1]];
  const tests = { "<": (it) => it < low, "<=": (it) => it <= high, ">": (it) => it > high, ">=": (it) => it >= low };
  return tests[sign] ?? ((it) => it >= low && it <= high);
}

function hasWords(cells, words) {
  return words.every((word) => cells.some((cell) => (cell.folded ??= fold(cell.text)).includes(word)));
}

function showTable({ columns, rows: packed }) {
  const unpack = (cell) => (Array.isArray(cell) ? { text: cell[0], order: cell[1], link: cell[2] } : { text: cell });
  const rows = packed.map((cells) => cells.map(unpack));
  const [head, body] = ["thead", "tbody"].map((tag) => document.querySelector(tag));
  const filterKey = (column) => `field.${column.name}`;
  const words = (text) => fold(text).split(/\s+/).filter(Boolean);
  const chosen = state.get("columns")?.split(",");
  columns.forEach((column, at) => Object.assign(column, { at, shown: chosen?.includes(column.name) ?? column.shown }));
  const shown = () => columns.filter((column) => column.shown);

  function selected() {
    const anywhere = words(state.get("q") ?? "");
    let left = rows.filter((row) => hasWords(row, anywhere));
    for (const column of columns.filter((column) => state.has(filterKey(column)))) {
      const filter = state.get(filterKey(column)).trim();
      const [test, sought] = [comparison(filter, column.kind), words(filter)];
      const passes = (cell) => (test ? cell.order != null && test(cell.order) : hasWords([cell], sought));
      left = left.filter((row) => passes(row[column.at]));
    }
    const by = columns.find((column) => column.name === state.get("sort"));
    const sign = state.has("down") ? -1 : 1;
    // Cells without a value stand last in both directions.
    const lack = (cell) => !cell.text + (cell.order == null);
    const compare = (a, b) =>
      lack(a) - lack(b) || sign * (a.order == null ? collator.compare(a.text, b.text) : a.order - b.order);
    return by ? left.sort((a, b) => compare(a[by.at], b[by.at])) : left;
  }

  function drawRows() {
    const [left, wanted, visible] = [selected(), Number(state.get("n")) || ROWS_A_STEP, shown()];
    const cell = ({ text, link }) => {
      const content = link ? element("a", { href: link, rel: "nofollow" }, text) : text;
      return element("td", { dir: "auto", className: text.length > LONG_CHARS ? "long" : "" }, content);
    };
    const line = (row) => element("tr", {}, ...visible.map(({ at }) => cell(row[at])));
    body.replaceChildren(...left.slice(0, wanted).map(line));
    visible.forEach(({ name }, place) => {
      const direction = state.has("down") ? "descending" : "ascending";
      head.rows[0].cells[place].ariaSort = name === state.get("sort") ? direction : null;
    });
    byId("count").textContent = (left.length < rows.length ? `${left.length} of ` : "") + counted(rows.length, "row");
    byId("more").hidden = left.length <= wanted;
    byId("more").onclick = () => update({ n: wanted + ROWS_A_STEP });
    byId("clear").hidden = !state.has("q") && !columns.some((column) => state.has(filterKey(column)));
  }

  function update(values) {
    change({ n: "", ...values });
    drawRows();
  }

  function drawAll() {
    const sorter = ({ name, label }) => {
      const onclick = () => update({ sort: name, down: state.get("sort") === name && !state.has("down") && "1" });
      return element("th", { scope: "col" }, element("button", { onclick }, label));
    };
    const filter = (column) => {
      const [key, ariaLabel] = [filterKey(column), `Filter ${column.label}`];
      const [value, placeholder] = [state.get(key) ?? "", HINTS[column.kind]];
      const box = element("input", { size: 8, value, placeholder, ariaLabel });
      box.oninput = () => update({ [key]: box.value });
      return element("td", {}, box);
    };
    head.replaceChildren(...[sorter, filter].map((make) => element("tr", {}, ...shown().map(make))));
    byId("anywhere").value = state.get("q") ?? "";
    drawRows();
  }

  for (const column of columns) {
    const box = element("input", { type: "checkbox", checked: column.shown });
    box.onchange = () => {
      column.shown = box.checked;
      // A filter that cannot be seen would be a riddle.
      change({ columns: `${shown().map(({ name }) => name)}`, [filterKey(column)]: "" });
      drawAll();
    };
    byId("choices").append(element("label", {}, box, ` ${column.label}`));
  }
  byId("anywhere").oninput = (event) => update({ q: event.target.value });
  byId("clear").onclick = () => {
    change({ q: "", n: "", ...Object.fromEntries(columns.map((column) => [filterKey(column), ""])) });
    drawAll();
    byId("anywhere").focus();
  };
  drawAll();
  scrollBack();
}
