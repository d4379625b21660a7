// The picture of the links between templates, and the map of the clusters.

const [WIDTH, HEIGHT, MARGIN] = [520, 320, 55];
const PICTURED_TEMPLATES = 16;

const picture = (label, ...parts) => svg("svg", { role: "group", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-label": label }, ...parts);
const caption = (x, y, text) => svg("text", { x, y }, text.length > 20 ? `${text.slice(0, 19)}…` : text);

function linkPicture() {
  const shown = data.templates.slice(0, PICTURED_TEMPLATES);
  const nodes = shown.map((template, place) => {
    const angle = (2 * Math.PI * place) / shown.length;
    const reach = shown.length > 1 ? 1 : 0;
    const x = WIDTH / 2 + reach * (WIDTH / 2 - 1.6 * MARGIN) * Math.cos(angle);
    const y = HEIGHT / 2 - 8 + reach * (HEIGHT / 2 - MARGIN) * Math.sin(angle);
    return { template, x, y, radius: 7 + 17 * Math.sqrt(template.pages / Math.max(1, shown[0].pages)) };
  });
  const arrows = nodes.flatMap((from) =>
    nodes.flatMap((to) => {
      const leading = (table) => table.fields.filter((column) => column.leadsTo === to.template.name);
      const names = from.template.tables.flatMap((table) => leading(table).map(({ name }) => `${table.name}.${name}`));
      return names.length ? [arrow(from, to, names, nodes.length <= 6)] : [];
    }),
  );
  const circles = nodes.map(({ template, x, y, radius }) => {
    const circle = svg("circle", { cx: x, cy: y, r: radius, fill: colour(template) });
    return svg("a", { href: linkTo(template), "aria-label": template.name, tabindex: -1 }, circle, caption(x, y + radius + 15, template.name));
  });
  const size = { markerWidth: 8, markerHeight: 8, refX: 6, refY: 3 };
  const head = svg("marker", { id: "arrow", orient: "auto", ...size }, svg("path", { d: "M0 0L6 3L0 6z" }));
  return picture("Links between templates", head, arrows, circles);
}

// It bends to one side, so that links in both directions do not cover each other.
function arrow(from, to, names, isNamed) {
  const bend = { x: (from.x + to.x) / 2 + (to.y - from.y) / 6, y: (from.y + to.y) / 2 - (to.x - from.x) / 6 };
  const rim = ({ x, y, radius }) => {
    const step = (radius + 3) / Math.hypot(bend.x - x, bend.y - y);
    return `${x + step * (bend.x - x)} ${y + step * (bend.y - y)}`;
  };
  const d = `M${rim(from)}Q${bend.x} ${bend.y} ${rim(to)}`;
  const path = svg("path", { class: "link", d }, svg("title", {}, names.join("\n")));
  return svg("g", {}, path, isNamed && svg("text", { x: bend.x, y: bend.y }, names[0]));
}

// Stress majorisation: each point moves to where the others' distances would put it on average.
function layOut(distances) {
  const SPACING = 2; // Keeps pages of one shape from hiding each other.
  const points = distances.map((_, place) => ({ x: 30 * Math.cos(place * 2.4), y: 30 * Math.sin(place * 2.4) }));
  for (let round = 0; round < 200; round++) {
    points.forEach((point, a) => {
      let [x, y, total] = [0, 0, 0];
      points.forEach((other, b) => {
        if (a === b) return;
        const wanted = SPACING + distances[Math.max(a, b)][Math.min(a, b)];
        const stretch = wanted / (Math.hypot(point.x - other.x, point.y - other.y) || 1);
        x += (other.x + stretch * (point.x - other.x)) / wanted;
        y += (other.y + stretch * (point.y - other.y)) / wanted;
        total += 1 / wanted;
      });
      if (total) Object.assign(point, { x: x / total, y: y / total });
    });
  }
  return points;
}

function clusterMap() {
  const points = layOut(data.map);
  const range = (axis) => [Math.min, Math.max].map((end) => end(...points.map((point) => point[axis])));
  const [[left, right], [top, bottom]] = [range("x"), range("y")];
  const scale = Math.min((WIDTH - 2 * MARGIN) / (right - left + 1), (HEIGHT - 1.4 * MARGIN) / (bottom - top + 1), 8);
  const placed = points.map((point, place) => ({
    x: WIDTH / 2 + scale * (point.x - (left + right) / 2),
    y: HEIGHT / 2 + scale * (point.y - (top + bottom) / 2),
    specimen: data.specimens[place],
  }));
  const clusters = data.templates.map((template, rank) => {
    const own = placed.filter(({ specimen }) => specimen.template === template.index);
    const circle = ({ x, y, specimen }) =>
      svg("circle", { cx: x, cy: y, r: 4.5, fill: colour(template), opacity: 0.8 }, svg("title", {}, specimen.page));
    const highest = own.toSorted((a, b) => a.y - b.y)[0];
    const isNamed = Boolean(highest) && rank < PICTURED_TEMPLATES;
    return svg("g", {}, own.map(circle), isNamed && caption(highest.x, highest.y - 10, template.name));
  });
  return picture("Map of the sample pages", clusters);
}
