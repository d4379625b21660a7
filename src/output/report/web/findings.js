// The files without rows, the repairs and the doubts, each with its pages.

const { counts, gaps } = data;

function filesByReason({ count: total, reasons }) {
  const group = ({ reason, count: files, pages }) => [
    html("h2", {}, reason, " ", html("small", {}, count(files, "file"), pages.length < files && `; the first ${pages.length}`)),
    plainTable(reason, ["page", "url"], pages),
  ];
  const others = total - reasons.reduce((sum, { count: files }) => sum + files, 0);
  return [reasons.map(group), others > 0 && faint(`The pages table has ${count(others, "file")} with other reasons.`)];
}

function skippedView() {
  const { without, partial } = gaps;
  return [
    html("h1", {}, `${count(without.count, "file")} without rows`),
    without.count ? filesByReason(without) : faint("Every file gave rows."),
    partial.count > 0 && [html("h1", { class: "more" }, `${count(partial.count, "page")} read only in part`), filesByReason(partial)],
  ];
}

function repairsView() {
  const row = ([status, template, table, field, failed, tookOver, pages, before, after], place) => {
    const learnt = data.templates.filter(({ name }) => status === "learnt_template" && name === template);
    const named = [...data.repairedPages[place], ...learnt.flatMap(specimensOf).map(({ page }) => page)].slice(0, 5);
    return [
      html("span", { class: ["lost", "refused"].includes(status) ? "bad" : "" }, status.replace("_", " ")),
      table ?? template,
      field ?? "",
      failed,
      tookOver ?? "nothing",
      [count(pages, "page"), ...named, ...(named.length < pages ? ["…"] : [])].join("\n"),
      ...[before, after].map((values) => values?.join("\n") ?? ""),
    ];
  };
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
