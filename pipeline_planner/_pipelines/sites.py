"""The places in the source that add a pass."""

from pipeline_planner._model.passes import Pass
from pipeline_planner._model.project import Project, per_project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import CallSite, flatten


def call_sites(project: Project, wanted: Pass) -> list[CallSite]:
    """Each place that adds the pass, in the order of the files."""
    return sites_by_flag(project).get(wanted.flag or wanted.name, [])


@per_project
def sites_by_flag(project: Project) -> dict[str, list[CallSite]]:
    sites = {(s.location.path, s.span, s.flag): s for each in pipelines(project).everything() for s in each.sites}
    found: dict[str, list[CallSite]] = {}
    for _, site in sorted(sites.items()):
        found.setdefault(site.flag, []).append(site)
    return found


def scheduled_flags(project: Project) -> set[str]:
    """The passes that some function adds, under whatever guard."""
    steps = (placed.step for each in pipelines(project).everything() for placed in flatten(each.steps))
    return {*sites_by_flag(project), *(step.name for step in steps if step.kind == "pass")}
