// Draws the view that the address names, and handles the header and the keyboard.

const VIEWS = new Map([
  ["changes", { title: "Changes", draw: changesView, hidden: !DATA.changes }],
  ["graph", { title: "Components", draw: graphView }],
  ["pipelines", { title: "Pipelines", draw: pipelinesView }],
  ["passes", { title: "Passes", draw: passesView, count: DATA.passes.length }],
  ["findings", { title: "Findings", draw: findingsView, count: DATA.findings.length }],
  ["suggestions", { title: "Suggestions", draw: suggestionsView, count: DATA.suggestions?.length }],
]);
const TABS = [...VIEWS].filter(([, { hidden }]) => !hidden);
const [view, search, theme] = ["view", "search", "theme"].map((id) => document.getElementById(id));

function currentRoute() {
  const [path, ...query] = location.hash.slice(2).split("?");
  const decoded = (part) => new URLSearchParams(`=${part}`).get("");
  const [name, ...parts] = path.split("/").filter(Boolean).map(decoded);
  const isKnown = VIEWS.has(name);
  return { name: isKnown ? name : TABS[0][0], parts: isKnown ? parts : [], query: new URLSearchParams(query.join("?")), unknown: !isKnown && name };
}

let shownView;

function drawRoute({ isTyping = false } = {}) {
  const { name, parts, query, unknown } = currentRoute();
  const [left, isFirst, isSameView] = [currentPlace(), !shownView, name === shownView];
  const isFiltering = isSameView && document.activeElement.matches(".filter");
  const earlier = enterEntry(left);
  shownView = name;
  view.replaceChildren(VIEWS.get(name).draw(parts, query));
  const heading = view.querySelector("h1");
  heading.tabIndex = -1;
  if (unknown) heading.after(complaint(`No view is named “${unknown}”.`));
  for (const tab of document.querySelectorAll("#tabs a")) tab.setAttribute("aria-current", tab.hash === address([name]) ? "page" : "false");
  document.title = `${parts.join(" → ") || VIEWS.get(name).title} · ${DATA.origin.name}`;
  if (!isTyping) search.value = name === "passes" ? (query.get("q") ?? "") : "";
  if (earlier || isFiltering) return restorePlace(earlier ?? left);
  view.scrollTop = 0;
  if (isSameView) scrollPanes(left, [".split > .list", ".split > .canvas", ".picture"]);
  const start = view.querySelector(".start");
  reveal(view.querySelector(".list"), view.querySelector(".list [aria-current]"));
  reveal(view.querySelector(".picture"), view.querySelector(".node.selected, .edge.selected:has(text)") ?? view.querySelector(".selected"));
  reveal(view.querySelector("aside"), start);
  if (start || !(isFirst || isTyping)) (start ?? heading).focus({ preventScroll: true });
}

function onSearch() {
  const { name, parts } = currentRoute();
  const target = address(["passes"], search.value ? { q: search.value } : {});
  history[name === "passes" && !parts.length ? "replaceState" : "pushState"](null, "", target);
  drawRoute({ isTyping: true });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === search && (event.key === "Enter" || event.key === "ArrowDown")) {
    const first = view.querySelector(".entry a");
    first?.focus();
    if (event.key === "Enter") first?.click();
  } else if (event.target.matches("input:not([type=checkbox]), select")) {
    return;
  } else if (event.key === "/") {
    search.select();
  } else if (TABS[event.key - 1]) {
    location.hash = address([TABS[event.key - 1][0]]);
  } else if (event.key === "Escape") {
    view.querySelector("svg a[aria-label]:has(.selected)")?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function setDark(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
  theme.setAttribute("aria-pressed", isDark);
}

const { commit, edited } = DATA.origin;
document.getElementById("commit").textContent = commit.slice(0, 10) + (edited.length ? ` + ${counted(edited.length, "changed file")}` : "");
document.getElementById("tabs").append(...TABS.map(([name, { title, count }], index) =>
  h("a", { href: address([name]), "aria-keyshortcuts": index + 1 }, title, count > 0 && h("span.count", String(count)))));
document.getElementById("skip").addEventListener("click", () => view.querySelector("h1").focus());

const systemDark = matchMedia("(prefers-color-scheme: dark)");
systemDark.addEventListener("change", () => setDark(systemDark.matches));
theme.addEventListener("click", () => setDark(theme.getAttribute("aria-pressed") !== "true"));
search.addEventListener("input", onSearch);
addEventListener("keydown", onKey);
addEventListener("hashchange", () => drawRoute());
setDark(systemDark.matches);
drawRoute();
