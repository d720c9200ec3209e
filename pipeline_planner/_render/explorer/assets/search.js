// Finds passes, pipelines and settings by words, or by what was pasted from a command line or from the source.

const SEARCHED_KINDS = ["Passes", "Pipelines", "Flags and options"];
const SEARCHED = [...DATA.passes.map(searchedPass), ...DATA.pipelines.all.map(searchedPipeline), ...searchedSettings()];

/** `key` is what a command line calls it, and `names` what else stands for it alone. */
function searchedPass(pass) {
  return {
    kind: "Passes",
    key: pass.id,
    names: [pass.name, pass.name.replace(/Pass$/, ""), ...pass.cppNames],
    files: [pass.source, pass.definition, ...pass.tests].filter(Boolean).map(([file]) => DATA.files[file]),
    words: [pass.component, pass.summary, ...pass.options.map((option) => option.argument)],
    row: () => passRow(pass),
  };
}

function searchedPipeline(pipeline) {
  return {
    kind: "Pipelines",
    key: pipeline.name,
    names: [pipeline.builder],
    files: [DATA.files[pipeline.at[0]]],
    words: [pipeline.description],
    row: () => h("div.entry", h("div", pipelineLink(pipeline.name)), h("span", pipeline.description || "A pipeline")),
  };
}

/** Each setting leads to its switch in the shortest pipeline that reads it, a registered one if there is any. */
function searchedSettings() {
  const size = (pipeline) => FLAT_STEPS.get(pipeline.name).length;
  const uses = [...DATA.pipelines.all].sort((a, b) => (b.kind === "registered") - (a.kind === "registered") || size(a) - size(b))
    .flatMap((pipeline) => settingsOf(pipeline).filter(({ kind }) => kind !== "parameter").map((setting) => ({ pipeline, setting })));
  return [...groupBy(uses, ({ setting }) => `${keyOf(setting)} ${setting.variable}`).values()].map(([{ pipeline, setting }]) => ({
    kind: "Flags and options",
    key: setting.name,
    names: [setting.variable],
    files: [],
    words: [setting.description],
    row: () => h("div.entry",
      h("div", h("a.code", { href: address(["pipelines", pipeline.name, keyOf(setting)]) }, keyOf(setting)), h("div.faint", `in ${pipeline.name}`)),
      h("span", setting.description)),
  }));
}

/** What `query` names, the surest first; and what only holds its words, those that have them in the key first. */
function searchFor(query) {
  const whole = query.trim().replace(/^-+/, "");
  const isPasted = /[(={:/,"']|(^|\s)--/.test(query);
  const tokens = (isPasted ? (query.match(/[\w./+-]+(::\w+)*/g) ?? []) : [whole]).map((token) => token.replace(/^(-+|(\.*\/)+)/, ""));
  const same = (a, b) => a.toLowerCase() === b.toLowerCase();
  const endsAlike = (a, b, separator) => [[a, b], [b, a]].some(([long, short]) => `${separator}${long}`.endsWith(`${separator}${short}`));
  const isFile = (token, path) => endsAlike(token, path, "/") || token.endsWith(`/${shortPath(path)}`);
  const ways = [
    (item, token) => item.key === token,
    (item, token) => same(item.key, token) || item.names.some((name) => name && endsAlike(token.toLowerCase(), name.toLowerCase(), "::")),
    (item, token) => item.files.some((path) => isFile(token, path)),
  ];
  const named = new Set(ways.flatMap((names) => [whole, ...tokens].filter(Boolean).flatMap((token) => SEARCHED.filter((item) => names(item, token)))));
  const words = whole.replace(/\s-+/g, " ");
  const texts = [(item) => item.key, (item) => [item.key, ...item.names, ...item.words, ...item.files.slice(0, 1).map(shortPath)].join(" ")];
  const others = new Set(texts.flatMap((text) => SEARCHED.filter((item) => !named.has(item) && matchesAll(text(item), words))));
  return [[...named], [...others]];
}

function searchResults(query) {
  const [named, others] = searchFor(query);
  const rows = (items) => items.map((item) => item.row());
  return h("div.page.index", h("h1", "Search"),
    h("p.faint", { role: "status" }, `${counted(named.length + others.length, "match", "matches")} for “${query}”.`),
    section("Exact matches", rows(named)),
    SEARCHED_KINDS.map((kind) => section(kind, rows(others.filter((item) => item.kind === kind)))));
}
