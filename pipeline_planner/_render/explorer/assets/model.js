// The report's data, and the indexes that more than one view needs.

const DATA = JSON.parse(document.getElementById("data").textContent);
const PASSES = new Map(DATA.passes.map((pass) => [pass.id, pass]));
const PASSES_BY_STEP = new Map(DATA.passes.map((pass) => [pass.step, pass]));
const PIPELINES = new Map(DATA.pipelines.all.map((pipeline) => [pipeline.name, pipeline]));
const FLAT_STEPS = new Map(DATA.pipelines.all.map((pipeline) => [pipeline.name, flatSteps(pipeline)]));
const AREA_OF = new Map(DATA.graph.nodes.flatMap((area) => area.components.map((name) => [name, area])));
const EDITED = new Set(DATA.origin.edited);

function stepsOf(parent) {
  return (parent.steps ?? []).map((number) => DATA.pipelines.steps[number]);
}

function settingsOf(pipeline) {
  return pipeline.settings.map((number) => DATA.pipelines.settings[number]);
}

/** Every step but the nests, in order; a pass comes before its body. */
function flatSteps(parent) {
  return stepsOf(parent).flatMap((step) => (step.kind === "nest" ? flatSteps(step) : [step, ...flatSteps(step)]));
}

function roleOf(pass) {
  return pass ? (AREA_OF.get(pass.component)?.role ?? "other") : "upstream";
}

function shortPath(path) {
  const root = `${DATA.origin.source_root}/`;
  return path.startsWith(root) ? path.slice(root.length) : path;
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

function matchesAll(text, query) {
  const lower = text.toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => lower.includes(word));
}
