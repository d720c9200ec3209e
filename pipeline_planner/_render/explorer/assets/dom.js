// Builds elements. Text from the tree only ever becomes a text node or an attribute's value.

/** `h("a.chip.stage", {href}, "text", [more])`. Children that are false, null or empty are left out. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function address(parts, query = {}) {
  const search = new URLSearchParams(query).toString();
  return `#/${parts.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}

/** Keeps the address shareable without drawing the view again, which would lose the focus. */
function noteAddress(parts, query) {
  history.replaceState(history.state, "", address(parts, query));
}

function counted(count, singular, plural = `${singular}s`) {
  return `${count} ${count === 1 ? singular : plural}`;
}

/** A path that wraps after a slash and not inside a name. */
function breakable(path) {
  return path.split(/(?<=\/)/).map((part, index) => [index > 0 && h("wbr"), part]);
}

function sourceLink(path, line, text = shortPath(path) + (line > 1 ? `:${line}` : "")) {
  if (!DATA.origin.source_url) return h("span.location", { title: path }, text);
  if (EDITED.has(path)) return h("span.location", { title: `${path} differs from the commit` }, text);
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  const href = DATA.origin.source_url.replace("{line}", line).replace("{path}", () => encoded);
  return h("a.location", { href, title: path, target: "_blank", rel: "noopener" }, text);
}

function place([file, line]) {
  return sourceLink(DATA.files[file], line);
}

function breakablePlace([file, line]) {
  return sourceLink(DATA.files[file], line, breakable(`${shortPath(DATA.files[file])}:${line}`));
}

function briefPlace([file, line]) {
  return sourceLink(DATA.files[file], line, `${DATA.files[file].split("/").slice(-2).join("/")}:${line}`);
}

function passChip(step, text = step) {
  const pass = PASSES_BY_STEP.get(step);
  if (!pass) return h("span.chip.upstream", step);
  return h(`a.chip.${roleOf(pass)}`, { href: address(["passes", pass.id]), title: pass.summary }, text);
}

function pipelineLink(name) {
  return PIPELINES.has(name) ? h("a.code", { href: address(["pipelines", name]) }, name) : h("code", name);
}

function badge(severity, text = severity) {
  return h(`span.badge.${severity}`, text);
}

/** A sentence with names in backticks. */
function sentence(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
}

function section(title, items, wrap = (rows) => h("ul.rows", rows.map((row) => h("li", row)))) {
  return items.length > 0 && h("section", h("h2", title, h("span.count", String(items.length))), wrap(items));
}

/** Says what is wrong with the address or with a typed value. */
function complaint(text) {
  return h("p.callout.warning", { role: "alert" }, text);
}

function unknownKeys(query, known) {
  return [...query.keys()].filter((key) => !known.includes(key)).map((key) => complaint(`“${key}” in the address means nothing here, and is ignored.`));
}

function commandLine(words) {
  const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
  return ["planner", ...words].map(quoted).join(" ");
}

function command(text) {
  const code = h("code", text.split(" ").map((word, index) => [index > 0 && " ", h("span", word)]));
  async function copy({ target }) {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      target.textContent = "Selected";
    }
  }
  const writes = /\s--(fix|apply)(\s|$)/.test(text) && h("span.badge.warning", { title: "It changes your files without showing a plan first" }, "writes at once");
  return h("div.command", code, writes, h("button", { onclick: copy }, "Copy"));
}

function notice(title, text) {
  return h("div.page", h("h1", title), h("p.faint", text));
}
