// A pipeline as a lane of passes, with a switch for each setting that guards one.

const PIPELINE_KINDS = { registered: "Registered", runtime: "Built at run time", builder: "Builder functions" };
const SETTING_KINDS = { option: "Pipeline options", flag: "Compiler flags", parameter: "Arguments in C++" };

function pipelinesView([name], query) {
  if (!PIPELINES.size) return notice("Pipelines", "This tree has none that could be read.");
  const pipeline = name ? PIPELINES.get(name) : longestPipeline();
  if (!pipeline) return notice("No such pipeline", name);
  const settings = pipeline.settings.map((number) => DATA.pipelines.settings[number]);
  const given = new Map(query);
  const lane = h("div.lane");
  const tally = h("p.faint", { "aria-live": "polite" });
  const invocation = h("div");

  function draw() {
    const values = new Map(settings.map((setting) => [keyOf(setting), valueOf(setting, given)]));
    lane.replaceChildren(...laneRows(pipeline, values, true));
    const [on, off, undecided] = ["on", "off", "undecided"].map((state) => lane.querySelectorAll(`.step.pass.${state}`).length);
    tally.textContent = `On ${pipeline.anchor}: ${on} run, ${off} off${undecided ? `, ${undecided} known only at run time` : ""}.`;
    invocation.replaceChildren(command(pipelineCommand(pipeline, settings, given)));
  }

  function set(setting, text) {
    if (text === defaultText(setting)) given.delete(keyOf(setting));
    else given.set(keyOf(setting), text);
    noteAddress(["pipelines", pipeline.name], given);
    draw();
  }

  draw();
  const guarding = settings.filter((setting) => setting.guards);
  const switches = Object.entries(SETTING_KINDS).map(([kind, title]) =>
    section(title, guarding.filter((setting) => setting.kind === kind).map((setting) => switchFor(setting, given, set))));
  return h("div.split.three",
    pipelineList(pipeline),
    h("div.page", h("h1.code", pipeline.name), h("p", pipeline.description, " ", place(pipeline.at)), tally, lane),
    h("aside.panel", switches, !guarding.length && h("p.faint", "No flag or option guards a pass of this pipeline."),
      h("h2", "In a terminal"), invocation));
}

function longestPipeline() {
  const registered = DATA.pipelines.all.filter((pipeline) => pipeline.kind === "registered");
  const weight = (pipeline) => FLAT_STEPS.get(pipeline.name).length;
  return (registered.length ? registered : DATA.pipelines.all).reduce((best, pipeline) => (weight(pipeline) > weight(best) ? pipeline : best));
}

function pipelineList(current) {
  const list = h("div");
  const link = ({ name }) => h("a.code", { href: address(["pipelines", name]), "aria-current": name === current.name && "page" }, name);
  function filter(text) {
    const shown = DATA.pipelines.all.filter((pipeline) => matchesAll(pipeline.name, text));
    const groups = Object.entries(PIPELINE_KINDS).map(([kind, title]) => section(title, shown.filter((p) => p.kind === kind).map(link)));
    list.replaceChildren(...groups.filter(Boolean));
  }
  filter("");
  const box = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter pipelines", oninput: () => filter(box.value) });
  return h("nav.panel.list", { "aria-label": "Pipelines" }, box, list);
}

function keyOf(setting) {
  return settingKey(setting.kind, setting.name);
}

function valueOf(setting, given) {
  return given.has(keyOf(setting)) ? parseValue(setting, given.get(keyOf(setting))) : evaluate(setting.default, new Map());
}

function defaultText(setting) {
  const value = valueOf(setting, new Map());
  return spellValue(setting, setting.type === "bool" ? truth(value) : value);
}

function switchFor(setting, given, set) {
  const text = given.get(keyOf(setting)) ?? defaultText(setting);
  const choices = setting.type === "bool" ? ["true", "false"] : setting.choices.map(([spelled]) => spelled);
  let control;
  if (setting.type === "bool" && defaultText(setting)) {
    control = h("input", { type: "checkbox", role: "switch", checked: text === "true", onchange: () => set(setting, String(control.checked)) });
  } else if (choices.length && setting.type !== "list") {
    const options = [...new Set([defaultText(setting), ...choices])];
    control = h("select", { onchange: () => set(setting, control.value) },
      options.map((value) => h("option", { value, selected: value === text }, value || "unknown")));
  } else {
    control = h("input", { type: "text", value: text, size: 8, oninput: () => set(setting, control.value) });
  }
  return h("label.spread", { title: setting.description }, h("code", keyOf(setting)), control);
}

function laneRows(parent, values, parentRuns) {
  return stepsOf(parent).map((step) => {
    const runs = junction([parentRuns, step.guard ? truth(evaluate(step.guard.term, values)) : true], false);
    const state = runs ? "on" : runs === false ? "off" : "undecided";
    const inner = laneRows(step, values, runs);
    if (step.kind === "nest") return h(`div.nest.${state}`, h("div.heading", step.ops?.join(" | ") || "any op", guardOf(step)), inner);
    const what = step.kind === "pass" ? passChip(step.name) : h("span.chip.open", `${step.kind === "slot" ? "open slot" : "not understood"}: ${step.name}`);
    const behind = step.behind && h("span.note", "runs ", step.behind.map((name, index) => [index > 0 && ", ", pipelineLink(name)]));
    const mark = state !== "on" && h("span.state", state);
    const row = h(`div.step.${step.kind}.${state}`, h("div.what", what, mark, optionsOf(step, values), guardOf(step), behind), briefPlace(step.at));
    return inner.length ? h("div", row, h(`div.nest.${state}`, h("div.heading", "its body"), inner)) : row;
  });
}

function guardOf(step) {
  return [step.guard && h("span.guard", `if ${step.guard.text}`), step.repeats && h("span.guard", step.repeats)];
}

function optionsOf(step, values) {
  const spelled = (option) => `${option.name}=${JSON.stringify(evaluate(option.term, values)) ?? option.text}`;
  return step.options && h("span.note", step.options.map(spelled).join(" "));
}

function pipelineCommand(pipeline, settings, given) {
  const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
  const assignments = settings.filter((setting) => given.has(keyOf(setting)))
    .flatMap((setting) => [setting.kind === "flag" ? "--set" : "--option", `${setting.name}=${given.get(keyOf(setting))}`]);
  return ["planner", "pipeline", pipeline.name, ...assignments].map(quoted).join(" ");
}
