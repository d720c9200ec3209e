// Before and after: two commits, or the tree and a plan. Every other view shows the tree after.

function changesView([side = "after"]) {
  const changes = DATA.changes;
  if (!changes) return notice("Changes", "This report describes one tree. Write it with BASE HEAD or --plan to compare two.");
  const sides = { before: changes.graphBefore, after: DATA.graph };
  const shown = Object.hasOwn(sides, side) ? side : "after";
  const choice = (name) => h("a.filter", { href: address(["changes", name]), "aria-current": name === shown && "page" }, name);
  const asIs = (items) => items;
  const differences = [
    section("Warnings", changes.warnings.map(sentence)),
    changes.sections.map(({ title, items }) => section(title, items.map(sentence))),
    section("New findings", changes.newFindings.map(findingCard), asIs),
    section("Fixed findings", changes.fixedFindings.map(fixedRow)),
    section("Pipelines", changes.pipelines.map(pipelineDiff), (diffs) => [changes.aboutPipelines.map((text) => h("p", sentence(text))), diffs]),
    section("Includes and deps between areas", edgeChanges(changes.graphBefore, DATA.graph)),
    section("Steps", changes.steps.map(({ what, why }) => [h("div", sentence(what)), h("div.faint", sentence(why))])),
  ].flat().filter(Boolean);
  return h("div.page", h("h1", changes.title),
    shown !== side && complaint(`The overview is shown before or after, not “${side}”.`),
    changes.picture && h("div.picture.change", { role: "img", "aria-label": "What moves where" }, parsePicture(changes.picture)),
    differences.length ? differences : h("p.faint", "No pass, pipeline, dependency or finding changed."),
    sides.before.svg !== sides.after.svg && h("section", h("h2", "The overview"),
      h("nav.chips", { "aria-label": "Which graph" }, choice("before"), choice("after")), picture(sides[shown])));
}

/** Without a link, since the line is that of the earlier tree. */
function fixedRow(finding) {
  return [h("div.spread", h("span.location", `${shortPath(finding.path)}:${finding.line}`), badge("fixed", finding.rule)), sentence(finding.message)];
}

function edgeChanges(before, after) {
  const edges = [...after.edges, ...before.edges.filter((edge) => !findEdge(after, edge.from, edge.to))];
  const describe = (edge) => {
    const broken = edge?.uses.filter((use) => use.severity).length;
    return edge ? `${edge.uses.length}${broken ? ` (${broken} against the rules)` : ""}` : "none";
  };
  return edges.flatMap(({ from, to }) => {
    const [was, is] = [before, after].map((graph) => describe(findEdge(graph, from, to)));
    return was === is ? [] : [h("div.spread", h("a", { href: address(["graph", from, to]) }, `${from} → ${to}`), `${was}, now ${is}`)];
  });
}

function pipelineDiff({ name, hunks }, index) {
  const cell = (line, mark) => {
    if (!line) return h("td");
    const [step, nests, guard] = line;
    return h(`td.${mark || ""}`, passChip(step), mark && h("span.state", mark), mark && h("span.note", nests), guard && h("span.guard", `if ${guard}`));
  };
  const row = ({ changed, before, after }) => h("tr", cell(before, changed && "removed"), cell(after, changed && "added"));
  return h("details.card", { open: index < 3 }, h("summary", h("code", name)),
    hunks.length ? h("table.diff", h("thead", h("tr", h("th", "Before"), h("th", "After"))), hunks.map((rows) => h("tbody", rows.map(row))))
      : h("p.faint", "The same passes in the same order; only options or defaults differ."),
    h("p", "All of ", pipelineLink(name)));
}
