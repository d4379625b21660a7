// The list in which a table's columns are ticked, named and moved.

const LISTED_SPARES = 200;

function nameField(thing, label, problem, refresh) {
  const input = html("input", { type: "text", "aria-label": label, value: nameOf(thing), spellcheck: "false" });
  const check = () => input.setAttribute("aria-invalid", Boolean(problem(thing)));
  input.addEventListener("input", () => {
    rename(thing, input.value);
    check();
    refresh();
  });
  check();
  return input;
}

// By name, source or value.
function isFound(column, search) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const text = words.length ? [nameOf(column), column.name, origin(column), ...examplesOf(column)].join("\n").toLowerCase() : "";
  return words.every((word) => text.includes(word));
}

// `refresh` shows the edits outside of the list.
function columnList(table, search, refresh) {
  const [summary, list] = [html("summary", {}), html("div", {})];
  const details = html("details", { toggle: () => draw() }, summary, list);
  const found = () => columnsOf(table).filter((column) => isFound(column, search.value));
  const isOwn = (column) => !column.isSpare || withDerived(fieldOf(column)).some(isKept);

  const edit = (work) => (event) => {
    const label = event.target.getAttribute("aria-label");
    const scrolled = list.querySelector("ul")?.scrollTop;
    work(event.target);
    draw();
    refresh();
    list.querySelector("ul")?.scrollTo(0, scrolled);
    [...list.querySelectorAll("[aria-label]")].find((node) => node.getAttribute("aria-label") === label)?.focus();
  };

  function item(column, fields) {
    const box = { type: "checkbox", "aria-label": `Keep ${column.name}`, checked: isKept(column) };
    const mover = (sign, word, step) => button(sign, edit(() => move(column, step, fields)), { "aria-label": `Move ${column.name} ${word}` });
    return html(
      "li",
      { class: column.source ? "derived" : null },
      html("input", { ...box, change: edit((input) => keep(column, input.checked)) }),
      nameField(column, `Name of ${column.name}`, problemWithColumn, refresh),
      html("small", { title: origin(column) }, examplesOf(column).slice(0, 3).join(" | ") || origin(column)),
      fields.includes(column) && [mover("↑", "up", -1), mover("↓", "down", 1)],
    );
  }

  function draw() {
    const all = columnsOf(table);
    summary.textContent = `Columns: ${numeral(all.filter(isKept).length)} kept, ${numeral(all.filter((one) => !isKept(one)).length)} left out`;
    if (!details.open) return list.replaceChildren();
    const [own, spare] = [true, false].map((wanted) => found().filter((column) => isOwn(column) === wanted));
    const fields = own.filter(({ isField }) => isField);
    const tickAll = (label, columns, isTicked) => button(label, edit(() => columns.forEach((one) => tick(one, isTicked))), { "aria-label": `${label} in ${table.name}` });
    const items = [
      own.map((column) => item(column, fields)),
      spare.length > 0 && html("li", { class: "faint" }, "Left out:"),
      spare.slice(0, LISTED_SPARES).map((column) => item(column, [])),
      spare.length > LISTED_SPARES && html("li", { class: "faint" }, `Search to find ${numeral(spare.length - LISTED_SPARES)} more.`),
    ];
    const tools = html("p", { class: "tools" }, tickAll("Untick all", own, false), tickAll("Tick all", own, true));
    list.replaceChildren(tools, own.length + spare.length ? html("ul", { class: "columns" }, items) : faint("No column matches."));
  }

  draw();
  return { node: details, draw };
}
