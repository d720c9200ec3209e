// What `planner check` found, and what `planner suggest` proposes.

const SEVERITIES = new Map([["error", "Errors"], ["warning", "Warnings"], ["note", "Notes"]]);

function findingsView([namedRule], query) {
  const accepted = DATA.accepted > 0 ? ` The baseline accepts ${DATA.accepted} more.` : "";
  if (!DATA.findings.length) return notice("Findings", `There are none.${accepted}`);
  const values = { severity: [...SEVERITIES.keys()], rule: [...new Set(DATA.findings.map((finding) => finding.rule))] };
  const chosen = { severity: query.get("severity"), rule: namedRule, path: query.get("path") ?? "" };
  const complaints = unknownKeys(query, ["severity", "path"]);
  for (const [key, known] of Object.entries(values).filter(([key, known]) => chosen[key] && !known.includes(chosen[key]))) {
    complaints.push(complaint(`No finding has the ${key} “${chosen[key]}”, so that filter is ignored. There are ${known.join(", ")}.`));
    chosen[key] = undefined;
  }
  const matching = ({ severity, rule, path }) => DATA.findings.filter((finding) =>
    (!severity || finding.severity === severity) && (!rule || finding.rule === rule) && matchesAll(finding.path, path));
  const route = ({ rule, ...rest }) => [rule ? ["findings", rule] : ["findings"], Object.entries(rest).filter(([, value]) => value)];
  const filters = (key, label) => h("nav.chips", { "aria-label": label }, [undefined, ...values[key]].map((value) =>
    h("a.filter", { href: address(...route({ ...chosen, [key]: value })), "aria-current": value === (chosen[key] || undefined) && "page" },
      value ?? `any ${key}`, h("span.count", String(matching({ ...chosen, [key]: value }).length)))));
  const results = h("div");

  function draw() {
    const shown = matching(chosen);
    results.replaceChildren(h("div", filters("severity", "Severities"), filters("rule", "Rules"),
      h("p.faint", { role: "status" }, `${shown.length} of ${DATA.findings.length} shown.${accepted}`),
      [...SEVERITIES].map(([severity, title]) => section(title, shown.filter((finding) => finding.severity === severity).map(findingCard), (cards) => cards))));
  }

  function setPath({ target }) {
    chosen.path = target.value;
    noteAddress(...route(chosen));
    draw();
  }

  draw();
  return h("div.page", h("h1", "Findings"), complaints,
    h("input.path", { type: "search", value: chosen.path, placeholder: "Filter by path", "aria-label": "Filter by path", oninput: setPath }), results);
}

function findingCard(finding) {
  return h(`article.card.${finding.severity}`,
    h("div.spread", sourceLink(finding.path, finding.line, breakable(`${shortPath(finding.path)}:${finding.line}`)), badge(finding.severity, `${finding.severity} · ${finding.rule}`)),
    h("p", sentence(finding.message)),
    finding.evidence.length > 0 && h("ul.evidence", finding.evidence.map(({ path, line, text }) => h("li", sourceLink(path, line), " ", text))),
    finding.remedy && command(finding.remedy));
}

function suggestionsView() {
  if (!DATA.suggestions) return notice("Suggestions", "This report was written with --no-suggestions.");
  if (!DATA.suggestions.length) return notice("Suggestions", "No move was found that improves the layering.");
  const card = ({ why, gain, command: text }, index) =>
    h("article.card", h("p", h("b", `${index + 1}. `), sentence(why)), h("p.faint", gain), command(text));
  return h("div.page", h("h1", "Suggestions"),
    h("p.faint", "Best first. Each was planned on this tree. A command prints its plan, and changes nothing without --apply."),
    DATA.suggestions.map(card));
}
