// What `planner check` found, and what `planner suggest` proposes.

function findingsView([rule]) {
  const byRule = groupBy(DATA.findings, (finding) => finding.rule);
  const accepted = DATA.accepted > 0 ? ` The baseline accepts ${DATA.accepted} more.` : "";
  if (!byRule.size) return notice("Findings", `There are none.${accepted}`);
  const shown = rule ? (byRule.get(rule) ?? []) : DATA.findings;
  const filter = (name, text, count) =>
    h("a.filter", { href: address(name ? ["findings", name] : ["findings"]), "aria-current": name === rule && "page" }, text, h("span.count", String(count)));
  const ofSeverity = (severity) => shown.filter((finding) => finding.severity === severity).map(findingCard);
  return h("div.page",
    h("h1", "Findings"),
    accepted && h("p.faint", accepted),
    h("nav.chips", { "aria-label": "Rules" }, filter(undefined, "all", DATA.findings.length), [...byRule].map(([name, found]) => filter(name, name, found.length))),
    Object.entries({ error: "Errors", warning: "Warnings", note: "Notes" }).map(([severity, title]) => section(title, ofSeverity(severity), (cards) => cards)));
}

function findingCard(finding) {
  return h(`article.card.${finding.severity}`,
    h("div.spread", sourceLink(finding.path, finding.line), badge(finding.severity, `${finding.severity} · ${finding.rule}`)),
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
