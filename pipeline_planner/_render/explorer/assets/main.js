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
  return { name: VIEWS.has(name) ? name : TABS[0][0], parts, query: new URLSearchParams(query.join("?")) };
}

function drawRoute() {
  const { name, parts, query } = currentRoute();
  const focused = document.activeElement;
  const scrolled = [".list", ".split > .canvas"].map((pane) => [pane, view.querySelector(pane)?.scrollTop ?? 0]);
  view.replaceChildren(VIEWS.get(name).draw(parts, query));
  view.scrollTop = 0;
  for (const [pane, top] of scrolled) view.querySelector(pane)?.scrollTo(0, top);
  revealCurrentPipeline();
  for (const tab of document.querySelectorAll("#tabs a")) tab.setAttribute("aria-current", tab.hash === address([name]) ? "page" : "false");
  document.title = `${parts.join(" → ") || VIEWS.get(name).title} · ${DATA.origin.name}`;
  if (focused !== search) search.value = name === "passes" ? (query.get("q") ?? "") : "";
  if (!focused.isConnected) restoreFocus(focused);
}

/** Not with scrollIntoView, which would also move the place from which Tab starts. */
function revealCurrentPipeline() {
  const list = view.querySelector(".list");
  const offset = list && list.querySelector("[aria-current]").getBoundingClientRect().top - list.getBoundingClientRect().top;
  if (offset < 0 || offset > list?.clientHeight - 40) list.scrollTop += offset - list.clientHeight / 2;
}

/** A link that was followed has been drawn anew, or is gone with its view. */
function restoreFocus(lost) {
  const twin = [...view.querySelectorAll("a[href]")].find((link) => link.getAttribute("href") === lost.getAttribute("href"));
  (twin ?? view).focus({ preventScroll: true });
}

function onSearch() {
  const { name, parts } = currentRoute();
  const target = address(["passes"], search.value ? { q: search.value } : {});
  history[name === "passes" && !parts.length ? "replaceState" : "pushState"](null, "", target);
  drawRoute();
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
    view.focus();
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
document.getElementById("skip").addEventListener("click", () => (view.querySelector(".page a, svg a") ?? view).focus());

const systemDark = matchMedia("(prefers-color-scheme: dark)");
systemDark.addEventListener("change", () => setDark(systemDark.matches));
theme.addEventListener("click", () => setDark(theme.getAttribute("aria-pressed") !== "true"));
search.addEventListener("input", onSearch);
addEventListener("keydown", onKey);
addEventListener("hashchange", drawRoute);
setDark(systemDark.matches);
drawRoute();
