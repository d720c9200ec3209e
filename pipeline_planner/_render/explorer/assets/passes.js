// The list of passes, and the page of each.

function passesView([id], query) {
  if (id === undefined) return query.get("q")?.trim() ? searchResults(query.get("q")) : passList();
  return PASSES.has(id) ? passPage(PASSES.get(id)) : notice("No such pass", id);
}

function passList() {
  return h("div.page.index", h("h1", "Passes"), h("p.faint", `${DATA.passes.length} in all.`),
    [...groupBy(DATA.passes, (pass) => pass.component)].map(([component, members]) => section(component, members.map(passRow))));
}

function passRow(pass) {
  return h("div.entry", h("div", passChip(pass.step)), h("span", pass.summary));
}

function passPage(pass) {
  const area = AREA_OF.get(pass.component);
  const facts = [
    ["Name", h("code", pass.name)],
    ["Component", area ? h("a", { href: address(["graph", area.id]) }, pass.component) : pass.component],
    ["Definition", place(pass.definition)],
    ["Source", pass.source && place(pass.source)],
    ["Runs on", pass.runsOn ? h("code", pass.runsOn) : "any op"],
    ["Loads", pass.loads.map((dialect) => dialect.split("::").pop()).join(", ")],
  ];
  const callRow = (call) => [place(call.at), " in ", pipelineLink(call.function), " ", call.guard && h("span.guard", `if ${call.guard}`)];
  const source = pass.source && DATA.files[pass.source[0]];
  const findings = DATA.findings.filter((finding) => finding.path === source || finding.subject === pass.id);
  const [direct, indirect] = pipelinesReaching(pass);
  return h("div.page",
    h("a.back", { href: address(["passes"]) }, "← All passes"),
    h("h1.code", pass.id),
    h("p.lead", pass.summary),
    pass.description && h("pre", pass.description),
    h("dl", facts.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)])),
    section("Options", pass.options.map(optionRow)),
    section("Findings", findings.map(findingCard), (cards) => cards),
    section("Call sites", pass.calls.map(callRow)),
    section("Places in pipelines", direct),
    section("Reached at run time by", indirect.map(pipelineLink), (links) => h("div.chips", links)),
    section("Ops that its source names", Object.entries(pass.ops).map(([dialect, ops]) => h("div.entry", h("code", dialect), ops.join(", ")))),
    section("Tests", pass.tests.map(place)));
}

function optionRow(option) {
  const type = `${option.isList ? "list of " : ""}${option.choices.join(" | ") || option.type}${option.default && `, by default ${option.default}`}`;
  return h("div.entry", h("div", h("code", option.argument), h("div.faint", type)), option.description);
}

/** A row for each pair of neighbours that the pass has; and the pipelines that lead to those only at run time. */
function pipelinesReaching(pass) {
  const flat = [...FLAT_STEPS];
  const places = flat.flatMap(([name, steps]) => {
    const flags = steps.filter((step) => step.kind === "pass").map((step) => step.name);
    return flags.flatMap((flag, index) => (flag === pass.step ? [{ name, around: [flags[index - 1], flags[index + 1]] }] : []));
  });
  const rows = [...groupBy(places, ({ around }) => around.join("\n")).values()].map((alike) => {
    const [before, after] = alike[0].around;
    return [
      h("div.chips", before ? passChip(before) : "start", "→", h("b", "this pass"), "→", after ? passChip(after) : "end"),
      h("div.chips", [...new Set(alike.map(({ name }) => name))].map(pipelineLink)),
    ];
  });
  const reached = new Set(places.map(({ name }) => name));
  const directCount = reached.size;
  // Iterating a set also visits what is added to it meanwhile.
  for (const inner of reached) {
    for (const [name, steps] of flat) if (steps.some((step) => step.behind?.includes(inner))) reached.add(name);
  }
  return [rows, [...reached].slice(directCount)];
}
