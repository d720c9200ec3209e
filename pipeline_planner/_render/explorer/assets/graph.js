// The component graph, and the panel that tells what is selected in it.

const ROLE_NAMES = { stage: "Stage", driver: "Driver", backend: "Back end", dialect: "Shared dialect", library: "Shared library", other: "Component" };
const [SMALLEST_SCALE, LARGEST_SCALE] = [0.91, 1.25];

function graphView([from, to]) {
  const edge = findEdge(DATA.graph, from, to);
  const area = to === undefined ? DATA.graph.nodes.find((node) => node.id === from) : undefined;
  const wrong = from && !edge && !area && complaint(to ? `There is no edge from “${from}” to “${to}”.` : `No box is named “${from}”.`);
  const panel = edge ? edgePanel(edge) : area ? areaPanel(area) : overviewPanel();
  const stage = h("div.canvas", picture(DATA.graph, edge ?? area), legend(), matrix(DATA.graph, edge));
  return h("div.split", stage, h("aside.panel", wrong, panel));
}

function findEdge(graph, from, to) {
  return graph.edges.find((edge) => edge.from === from && edge.to === to);
}

/** A picture that scrolls sideways rather than shrink until its text cannot be read. */
function parsePicture(text) {
  const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const width = parseFloat(svg.getAttribute("width"));
  Object.assign(svg.style, { minWidth: `${SMALLEST_SCALE * width}px`, maxWidth: `${LARGEST_SCALE * width}px` });
  ["width", "height"].forEach((name) => svg.removeAttribute(name));
  svg.querySelectorAll("title, .graph > polygon").forEach((element) => element.remove());
  return svg;
}

function picture(graph, selected) {
  if (!graph.svg) return h("p.faint", "Graphviz was not available when this report was written.");
  const svg = parsePicture(graph.svg);
  const isArea = graph.nodes.includes(selected);
  const [boxes, arrows] = [[], []];
  for (const group of svg.querySelectorAll("g[id]")) {
    const [, kind, number] = group.id.match(/^([ne])(\d+)$/) ?? [];
    group.removeAttribute("id");
    if (!kind) continue;
    const thing = (kind === "n" ? graph.nodes : graph.edges)[number];
    const ends = kind === "n" ? [thing.id] : [thing.from, thing.to];
    group.classList.toggle("selected", thing === selected);
    group.classList.toggle("faded", kind === "e" && Boolean(selected) && thing !== selected && !(isArea && ends.includes(selected.id)));
    (kind === "n" ? boxes : arrows).push(wrapInLink(group, address(["graph", ...ends]), ends.join(" depends on ")));
  }
  // A click goes to what is on top, so nothing invisible may lie over a line, and no line over a badge.
  const gravity = (link) => 2 * Boolean(link.querySelector(".error")) + Boolean(link.querySelector(".warning"));
  arrows.sort((a, b) => gravity(a) - gravity(b));
  const margins = arrows.map((link) => pointerLink(link, [marginOf(link.querySelector("path"))]));
  const badges = arrows.filter(gravity).map((link) => pointerLink(link, [...link.querySelectorAll("text")].flatMap((text) => [text.previousElementSibling, text])));
  svg.querySelector(".graph").append(...margins, ...boxes, ...arrows, ...badges);
  return h("div.picture.overview", svg);
}

function marginOf(line) {
  const margin = line.cloneNode();
  margin.setAttribute("class", "target");
  return margin;
}

function wrapInLink(group, href, label) {
  const [link, title] = ["a", "title"].map((tag) => document.createElementNS(group.namespaceURI, tag));
  title.textContent = label;
  link.setAttribute("href", href);
  link.setAttribute("aria-label", label);
  link.append(title, group);
  return link;
}

/** Puts parts of an arrow into a second link, which the keyboard and screen readers skip. */
function pointerLink(link, parts) {
  const [second, group] = [link.cloneNode(), link.lastChild.cloneNode()];
  group.append(...parts);
  second.append(link.firstChild.cloneNode(true), group);
  second.removeAttribute("aria-label");
  second.setAttribute("aria-hidden", true);
  second.setAttribute("tabindex", -1);
  for (const type of ["pointerenter", "pointerleave"]) second.addEventListener(type, () => link.classList.toggle("pointed", type === "pointerenter"));
  return second;
}

function legend() {
  const entry = (kind, text) => h("span", h(`i.line.${kind}`), text);
  return h("p.legend", h("span", h("i.order", "▶"), "runs before"), entry("", "depends on"), entry("error", "forbidden"), entry("warning", "discouraged"),
    h("span", "Arrows of drivers, and those that a longer path implies, are only in the table."));
}

/** Every edge, drawn or not. The keyboard reaches the same links through an area's panel. */
function matrix(graph, selected) {
  const cell = (from, to) => {
    const edge = findEdge(graph, from.id, to.id);
    const link = edge && h("a", { href: address(["graph", from.id, to.id]), title: `${from.label} → ${to.label}`, tabindex: -1 }, share(edge, "/"));
    return h(`td.${edge ? (edge.severity ?? "stage") : from === to ? "other" : ""}`, { "aria-current": Boolean(edge) && edge === selected && "true" }, link);
  };
  const heading = (area, scope) => h("th", { scope }, h("a", { href: address(["graph", area.id]), tabindex: -1 }, area.label));
  return h("table.matrix",
    h("caption", "Includes and deps of each row on each column"),
    h("tr", h("th"), graph.nodes.map((area) => heading(area, "col"))),
    graph.nodes.map((from) => h("tr", heading(from, "row"), graph.nodes.map((to) => cell(from, to)))));
}

/** How many includes and deps are behind an edge, after how many of them break a rule if some do. */
function share(edge, separator) {
  const broken = edge.uses.filter((use) => use.severity).length;
  return (broken ? broken + separator : "") + edge.uses.length;
}

function edgeRow(edge, text = `${edge.from} → ${edge.to}`) {
  return h("div.spread", h("a", { href: address(["graph", edge.from, edge.to]) }, text),
    edge.severity ? badge(edge.severity, share(edge, " of ")) : h("span.faint", share(edge)));
}

function overviewPanel() {
  const figure = (count, text, view) => h("a.figure", { href: address([view]) }, h("b", String(count)), text);
  const breaking = (severity) => DATA.graph.edges.filter((edge) => edge.severity === severity).map((edge) => edgeRow(edge));
  const areaRow = (area) => h("div.spread", h("a", { href: address(["graph", area.id]) }, area.label),
    area.passes > 0 && h("span.faint", counted(area.passes, "pass", "passes")));
  return [
    h("h1", "Components"),
    h("p.faint", "Select a box for its passes and targets, or an arrow for the includes behind it."),
    h("div.figures", figure(DATA.passes.length, "passes", "passes"), figure(PIPELINES.size, "pipelines", "pipelines"),
      figure(DATA.findings.filter((finding) => finding.severity === "error").length, "errors", "findings")),
    section("Forbidden edges", breaking("error")),
    section("Discouraged edges", breaking("warning")),
    section("Areas", DATA.graph.nodes.map(areaRow)),
  ];
}

function areaPanel(area) {
  const isInside = (thing) => area.components.includes(thing.component);
  const heaviestFirst = (edges) => edges.sort((a, b) => b.uses.length - a.uses.length);
  const byComponent = (passes) => [...groupBy(passes, (pass) => pass.component)].map(([component, members]) =>
    [h("h3", component), h("div.chips", members.sort((a, b) => a.name.localeCompare(b.name)).map((pass) => passChip(pass.step, pass.name)))]);
  const targetRow = (target) => h("div.spread", sourceLink(DATA.files[target.at[0]], target.at[1], shortPath(target.label.slice(2))),
    h("span.faint", counted(target.deps, "dep")));
  return [
    backToOverview(),
    h("h1", area.label),
    h("p.faint", `${ROLE_NAMES[area.role]}${area.stage ? ` ${area.stage}` : ""} · ${counted(area.components.length, "directory", "directories")}`),
    section("Passes", DATA.passes.filter(isInside), byComponent),
    section("Targets", DATA.targets.filter(isInside).map(targetRow)),
    section("Depends on", heaviestFirst(DATA.graph.edges.filter((edge) => edge.from === area.id)).map((edge) => edgeRow(edge, edge.to))),
    section("Used by", heaviestFirst(DATA.graph.edges.filter((edge) => edge.to === area.id)).map((edge) => edgeRow(edge, edge.from))),
  ];
}

function edgePanel(edge) {
  const areaLink = (id) => h("a", { href: address(["graph", id]) }, id);
  const findingOn = ({ at: [file, line], text }) => DATA.findings.find((finding) =>
    finding.rule === "layering" && finding.path === DATA.files[file] && finding.line === line && finding.subject === text);
  const row = (use) => [h("div.spread", breakablePlace(use.at), use.severity && badge(use.severity, "accepted")), h("code.faint", breakable(use.text))];
  const rows = (kind) => edge.uses.filter((use) => use.kind === kind && !findingOn(use)).sort((a, b) => !a.severity - !b.severity).map(row);
  const findings = edge.uses.map(findingOn).filter(Boolean);
  const reasons = new Map(edge.uses.filter((use) => use.severity && !findingOn(use)).map((use) => [use.reason, use.severity]));
  const back = findEdge(DATA.graph, edge.to, edge.from);
  return [
    backToOverview(),
    h("h1", areaLink(edge.from), " → ", areaLink(edge.to)),
    section("Findings", findings.map(findingCard), (cards) => cards),
    [...reasons].map(([reason, severity]) => h(`p.callout.${severity}`, reason)),
    section(findings.length ? "Other includes" : "Includes", rows("include")),
    section(findings.length ? "Other build deps" : "Build deps", rows("dep")),
    back && [h("h2", "The other way"), edgeRow(back)],
    h("h2", "In a terminal"),
    command(commandLine(["why", edge.from, edge.to])),
  ];
}

function backToOverview() {
  return h("a.back", { href: address(["graph"]) }, "← All components");
}
