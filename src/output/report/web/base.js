// What the other parts build with. Strings always become text nodes, never markup.

const [data, spares] = ["data", "spares"].map((id) => JSON.parse(document.getElementById(id).textContent));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(4).filter((child) => child !== null && child !== undefined && child !== false));
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const faint = (text) => html("p", { class: "faint" }, text);
const button = (label, click, attributes = {}) => html("button", { type: "button", click, ...attributes }, label);

const numeral = (number) => number.toLocaleString("en");
const count = (number, noun) => `${numeral(number)} ${noun}${number === 1 ? "" : "s"}`;
const colour = (template) => `oklch(0.64 0.16 ${(250 + 137.5 * template.index) % 360})`;
const dot = (template) => html("span", { class: "dot", style: `background: ${colour(template)}` });
const linkTo = (template) => `#template-${template.index}`;
const specimensOf = (template) => data.specimens.filter((specimen) => specimen.template === template.index);

function plainTable(label, headings, rows) {
  const head = html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)));
  const body = rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell))));
  const table = html("table", { class: "plain" }, html("thead", {}, head), html("tbody", {}, body));
  return html("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label }, table);
}
