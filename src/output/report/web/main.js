// The overview, and the way between the sections.

function overview() {
  const totals = [count(counts.pages, "page"), count(counts.templates, "template"), count(counts.tables, "table")];
  const told = [
    ["#skipped", gaps.without.count, `${count(gaps.without.count, "file")} without rows`],
    ["#skipped", gaps.partial.count, `${count(gaps.partial.count, "page")} read only in part`],
    ["#repairs", counts.losses, count(counts.losses, "lost field")],
    ["#repairs", counts.repairs, count(counts.repairs, "repair")],
    ["#doubts", counts.doubts, count(counts.doubts, "doubt")],
  ];
  const warnings = told.filter(([, number]) => number).map(([href, , words]) => html("a", { href }, words));
  const others = [
    counts.duplicates && `${numeral(counts.duplicates)} copied from earlier pages`,
    counts.oneOffs && `${count(counts.oneOffs[1], "page")} like no other, in the table ${counts.oneOffs[0]}`,
  ].filter(Boolean);
  const row = (template) => [
    html("a", { href: linkTo(template) }, dot(template), nameOf(template)),
    numeral(template.pages),
    template.tables.filter(isWritten).map((table) => `${nameOf(table)} (${table.isSpare ? "added" : count(table.count, "row")})`).join("\n"),
    specimensOf(template).slice(0, 3).map((specimen) => specimen.url ?? specimen.page).join("\n"),
  ];
  const figure = (title, words, picture) => html("section", {}, html("h2", {}, title), picture, faint(words));
  return [
    html("h1", {}, totals.join(", ")),
    faint([...others, `written by unrender ${data.release}`].join(" · ")),
    warnings.length > 0 && html("p", { class: "tools" }, warnings),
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

const sections = [
  { link: "#overview", label: "Overview", view: overview },
  ...(data.wanted ? [{ link: "#wanted", label: "Wanted", number: data.wanted.count, view: wantedView }] : []),
  { link: "#skipped", label: "Without rows", number: gaps.without.count, view: skippedView },
  { link: "#repairs", label: "Repairs", number: counts.findings, view: repairsView },
  { link: "#doubts", label: "Doubts", number: counts.doubts, view: doubtsView },
];
const templateSections = data.templates.map((template) => ({
  link: linkTo(template),
  label: [dot(template), html("span", { "data-names": template.id }, nameOf(template))],
  number: template.pages,
  view: () => templateView(template),
}));

function showNames() {
  for (const node of document.querySelectorAll("[data-names]")) node.textContent = nameOf(data.templates.find(({ id }) => id === node.dataset.names));
}

function route() {
  const section = [...sections, ...templateSections].find(({ link }) => link === location.hash) ?? sections[0];
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === section.link ? "page" : null;
  const main = document.querySelector("main");
  main.replaceChildren(html("div", {}, ...section.view()));
  main.scrollTop = 0;
  showNames();
  return main;
}

const entry = ({ link, label, number }) =>
  html("a", { href: link }, html("span", {}, label), number !== undefined && html("small", {}, numeral(number)));
fill(document.querySelector("nav"), {}, [html("strong", {}, "unrender"), sections.map(entry), html("hr"), templateSections.map(entry)]);
addEventListener("hashchange", () => route().focus());
document.querySelector(".skip").addEventListener("click", () => document.querySelector("main").focus());
route();
showEdits();
