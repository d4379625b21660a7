// The overview, the lists of skipped pages, repairs and doubts, and the way between them.

const { counts } = data;
const withoutRows = counts.skipped + counts.unmatched;
const faint = (text) => html("p", { class: "faint" }, text);

function overview() {
  const totals = [count(counts.pages, "page"), count(counts.templates, "template"), count(counts.tables, "table")];
  const rest = { skipped: "skipped", unmatched: "without a template", duplicates: "copied from earlier pages", repairs: "repaired", losses: "lost", doubts: "in doubt" };
  const others = Object.entries(rest).filter(([key]) => counts[key]).map(([key, words]) => `${numeral(counts[key])} ${words}`);
  const row = (template) => [
    html("a", { href: linkTo(template) }, dot(template), template.name),
    numeral(template.pages),
    template.tables.map((table) => `${table.name} (${count(table.count, "row")})`).join("\n"),
    specimensOf(template).slice(0, 3).map((specimen) => specimen.url ?? specimen.page).join("\n"),
  ];
  const figure = (title, words, picture) => html("section", {}, html("h2", {}, title), picture, faint(words));
  return [
    html("h1", {}, totals.join(", ")),
    faint([...others, `written by unrender ${data.release}`].join(" · ")),
    data.notes.map((note) => html("p", { class: "bad" }, note)),
    html("h2", {}, "Templates"),
    plainTable("Templates", ["template", "pages", "tables", "sample pages"], data.templates.map(row)),
    data.templates.length < counts.templates && faint(`The ${data.templates.length} largest. datapackage.json lists all.`),
    html(
      "div",
      { class: "pictures" },
      figure("Links", "An arrow is a column of links that is also a foreign key.", linkPicture()),
      figure("Clusters", "A dot is a sample page. Pages lie as far apart as their trees differ.", clusterMap()),
    ),
  ];
}

function skippedView() {
  const group = ({ reason, count: files, pages }) => [
    html("h2", {}, reason, " ", html("small", {}, count(files, "file"), pages.length < files && `; the first ${pages.length}`)),
    plainTable(reason, ["page", "url"], pages),
  ];
  const words = withoutRows ? "The pages table lists them all." : "Every file gave rows.";
  return [html("h1", {}, `${count(withoutRows, "file")} without rows`), faint(words), data.skipped.map(group)];
}

function repairsView() {
  const row = ([status, template, table, field, failed, tookOver, pages, before, after]) => [
    html("span", { class: ["lost", "refused"].includes(status) ? "bad" : "" }, status.replace("_", " ")),
    table ?? template,
    field ?? "",
    failed,
    tookOver ?? "nothing",
    numeral(pages),
    ...[before, after].map((values) => values?.join("\n") ?? ""),
  ];
  const headings = ["status", "table", "field", "what failed", "what took over", "pages", "before", "after"];
  return [
    html("h1", {}, `${count(counts.repairs, "repair")}, ${count(counts.losses, "lost field")}`),
    faint("When a site changes, unrender apply finds its fields anew, and says here how."),
    counts.findings > 0 && plainTable("Repairs", headings, data.repairs.map(row)),
    data.repairs.length < counts.findings && faint(`The first ${data.repairs.length}. The repairs table lists all.`),
  ];
}

const REASONS = {
  disputed: "several values could be the one",
  unlike: "the value in its place looks like another thing",
  other_caption: "its place is under another caption",
  unread: "the page seems to show it elsewhere",
  unread_rows: "the page seems to show more rows",
};

function doubtsView() {
  const row = ([page, table, number, field, reason, caption, candidates]) => [
    page,
    table,
    String(number ?? ""),
    field ?? "",
    REASONS[reason] + (caption ? `: ${caption}` : ""),
    [candidates].flat().join("\n"),
  ];
  return [
    html("h1", {}, count(counts.doubts, "doubt")),
    faint("Each value is confirmed on its own page. One that is in doubt is left empty."),
    counts.doubts > 0 && plainTable("Doubts", ["page", "table", "row", "field", "reason", "candidates"], data.doubts.map(row)),
    data.doubts.length < counts.doubts && faint(`The first ${data.doubts.length}. The doubts table lists all.`),
  ];
}

function wantedView() {
  const { names, count: rows, templates } = data.wanted;
  const source = (served) => (name) => {
    const found = served.find(({ field }) => field === name);
    if (!found) return [name, html("span", { class: "bad" }, "not found, and so null"), "", "", ""];
    const next = found.runner_up ? `${found.runner_up[0]} (${found.runner_up[1].toFixed(2)})` : "none";
    return [name, found.column, found.by, found.sureness.toFixed(2), next];
  };
  const text = (cell) => (Array.isArray(cell) ? cell.join("\n") : String(cell ?? ""));
  const group = ({ name, served, count: own, rows: first }) => [
    html("h2", {}, name, " ", html("small", {}, count(own, "row"))),
    plainTable(`Columns of ${name}`, ["field", "served by", "found by", "sureness", "runner-up"], names.map(source(served))),
    plainTable(`First rows of ${name}`, ["page", ...names], first.map((row) => row.map(text))),
  ];
  const words = templates.length ? "Templates that are not listed give no rows." : "No template has such things.";
  return [html("h1", {}, `wanted: ${count(rows, "row")}`), faint(words), templates.map(group)];
}

const sections = [
  { link: "#overview", label: "Overview", view: overview },
  ...(data.wanted ? [{ link: "#wanted", label: "Wanted", number: data.wanted.count, view: wantedView }] : []),
  { link: "#skipped", label: "Skipped", number: withoutRows, view: skippedView },
  { link: "#repairs", label: "Repairs", number: counts.repairs, view: repairsView },
  { link: "#doubts", label: "Doubts", number: counts.doubts, view: doubtsView },
];
const templateSections = data.templates.map((template) => ({
  link: linkTo(template),
  label: [dot(template), template.name],
  number: template.pages,
  view: () => templateView(template),
}));

function route() {
  const section = [...sections, ...templateSections].find(({ link }) => link === location.hash) ?? sections[0];
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === section.link ? "page" : null;
  const main = document.querySelector("main");
  main.replaceChildren(html("div", {}, ...section.view()));
  main.scrollTop = 0;
  return main;
}

const entry = ({ link, label, number }) =>
  html("a", { href: link }, html("span", {}, label), number !== undefined && html("small", {}, numeral(number)));
fill(document.querySelector("nav"), {}, [html("strong", {}, "unrender"), sections.map(entry), html("hr"), templateSections.map(entry)]);
addEventListener("hashchange", () => route().focus());
route();
