// The view of one pipeline: its lane, and a switch for each setting that it reads.

const PIPELINE_KINDS = { registered: "Registered", runtime: "Built at run time", builder: "Builder functions" };
const SETTING_KINDS = { option: "Pipeline options", flag: "Compiler flags", parameter: "Arguments in C++" };
const START_OF_RESULT = 60; // how many pixels of a switch's result are brought into view

/** `wanted` is the key of the switch to start at. */
function pipelinesView([name, wanted], query) {
  if (!PIPELINES.size) return notice("Pipelines", "This tree has none that could be read.");
  const pipeline = name ? PIPELINES.get(name) : longestPipeline();
  if (!pipeline) return notice("No such pipeline", name);
  const settings = settingsOf(pipeline);
  const [given, complaints] = readSettings(settings, query);
  const under = (texts) => outcomes(pipeline, new Map(settings.map((setting) => [keyOf(setting), valueOf(setting, texts)])));
  const [lane, byDefault] = [new Lane(pipeline), under(new Map())];
  const [tally, invocation] = [h("div.tally"), h("div")];
  const results = new Map(settings.map((setting) => [setting, h("div.effect", { "aria-live": "polite" })]));

  function draw() {
    const now = under(given);
    const changes = effects(byDefault, now);
    lane.show(now, changes);
    const [on, off, undecided] = ["on", "off", "undecided"].map((state) => now.filter((o) => o.step.kind === "pass" && o.state === state).length);
    tally.replaceChildren(h("p.faint", `On ${pipeline.anchor}: ${on} run, ${off} off${undecided ? `, ${undecided} known only at run time` : ""}.`),
      ...lane.summary(now, changes));
    for (const [setting, result] of results) {
      const others = new Map(given);
      const isSet = others.delete(keyOf(setting));
      const summary = isSet ? lane.summary(now, effects(under(others), now)) : [];
      result.replaceChildren(...(isSet && !summary.length ? [h("p.faint", "Changes nothing while the other switches are as they are.")] : summary));
    }
    invocation.replaceChildren(command(pipelineCommand(pipeline, settings, given)));
  }

  function set(setting, text) {
    const expected = text !== defaultText(setting) && expectation(setting, text);
    if (expected || text === defaultText(setting)) given.delete(keyOf(setting));
    else given.set(keyOf(setting), text);
    noteAddress(["pipelines", pipeline.name], given);
    holdingStill(panel, results.get(setting), () => holdingStill(page, lane.topmost(page), draw));
    if (expected) results.get(setting).append(wrongValue(setting, text, expected));
    const result = results.get(setting).getBoundingClientRect();
    panel.scrollTop += Math.max(0, result.top + Math.min(result.height, START_OF_RESULT) - panel.getBoundingClientRect().bottom);
  }

  const switches = (title, members) => section(title, members.map((setting) => [switchFor(setting, given, set, keyOf(setting) === wanted), results.get(setting)]));
  const page = h("div.page", h("h1.code", pipeline.name), h("p", pipeline.description, " ", place(pipeline.at)), complaints,
    wanted && !settings.map(keyOf).includes(wanted) && complaint(`This pipeline has no switch named “${wanted}”.`), tally, lane.element);
  const panel = h("aside.panel",
    Object.entries(SETTING_KINDS).map(([kind, title]) => switches(title, settings.filter((setting) => setting.guards && setting.kind === kind))),
    switches("Handed on to passes", settings.filter((setting) => !setting.guards)),
    !settings.length && h("p.faint", "This pipeline reads no flag or option."),
    h("h2", "In a terminal"), invocation);
  draw();
  return h("div.split.three", pipelineList(pipeline), page, panel);
}

/** The texts that the address gives to settings, by key; and a complaint about each that cannot be used. */
function readSettings(settings, query) {
  const [given, complaints] = [new Map(), unknownKeys(query, settings.map(keyOf))];
  for (const setting of settings.filter((each) => query.has(keyOf(each)))) {
    const text = query.getAll(keyOf(setting)).join(",");
    const expected = expectation(setting, text);
    const spelled = !expected && (setting.type === "bool" && !setting.choices.length ? String(parseValue(setting, text)) : text);
    if (expected) complaints.push(wrongValue(setting, text, expected));
    else if (spelled !== defaultText(setting)) given.set(keyOf(setting), spelled);
  }
  return [given, complaints];
}

function wrongValue(setting, text, expected) {
  return complaint(`${keyOf(setting)} is ${expected}, not “${text}”. The lane shows its default.`);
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

function switchFor(setting, given, set, isWanted) {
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
  control.classList.toggle("start", isWanted);
  return h("label.spread", { title: setting.description }, h("code", keyOf(setting)), control);
}

function pipelineCommand(pipeline, settings, given) {
  const assignments = settings.filter((setting) => given.has(keyOf(setting)))
    .flatMap((setting) => [setting.kind === "flag" ? "--set" : "--option", `${setting.name}=${given.get(keyOf(setting))}`]);
  return commandLine(["pipeline", pipeline.name, ...assignments]);
}
