"""`drop-dep`: removes a dep that its target does not need, from the Bazel and the CMake file."""

from collections.abc import Iterable

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.naming import choose, listed
from pipeline_planner._model.build.dep_uses import DepUses
from pipeline_planner._model.build.labels import short_label, short_name
from pipeline_planner._model.build.needs import needs_of
from pipeline_planner._model.build.packages import Dep, Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.reconcile.build.dep_conditions import why_it_stays
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.requests.drop_dep import DropDep


def drop_dep(project: Project, request: DropDep, trial: bool = False) -> Plan:
    draft = Draft(project)
    editor = BuildEditor(draft)
    for label in dict.fromkeys(_find_label(project, name, build_graph(project).targets) for name in request.places):
        # One target may have done without the dep only because another, which has lost it by now, passed it on.
        target = build_graph(draft.project).targets[label]
        deps = {dep.label: dep for dep in target.deps}
        dep = deps[_find_label(project, request.dep, deps, f"dep of {editor.name(label)}")]
        _require_unneeded(draft.project, target, dep)
        editor.remove_dep(target, dep)
        draft.step(f"Drop the dep {editor.name(dep.label)} from {editor.name(label)}", "no file there needs it")
    return finish(draft, f"Drop the dep {request.dep} from {listed(request.places)}", request.allow, trial)


def _find_label(project: Project, name: str, labels: Iterable[str], kind: str = "target") -> str:
    def spellings(label: str) -> tuple[str, ...]:
        return label, short_label(label), short_name(project, label)

    return choose(kind, name, labels, spellings, str)


def _require_unneeded(project: Project, target: Target, dep: Dep) -> None:
    library = build_graph(project).targets.get(dep.label)
    if library is None and DepUses(project, target).may_need_outside(dep.label):
        raise Refusal(RefusalKind.UNSUPPORTED, f"{dep.written} is from outside the tree, and may be needed")
    if why := why_it_stays(project, target, dep):
        reason = f"{short_name(project, target.label)} keeps {short_name(project, dep.label)}: {why}"
        raise Refusal(RefusalKind.BINDING, reason, [f"{target.build_file}:{dep.line}"])
    if library and DepUses(project, target).may_need(library):
        needs = (need for need in needs_of(project, target.files) if library in need.providers)
        evidence = [f"{need.path}:{need.include.line}: includes {need.include.spelled}" for need in needs]
        how = "includes its headers" if evidence else "may need it, through other headers or to link"
        raise Refusal(RefusalKind.BINDING, f"{short_name(project, target.label)} {how}", evidence)
