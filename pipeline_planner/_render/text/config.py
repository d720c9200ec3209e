"""The planner.toml that `planner init` writes."""

import json
from textwrap import wrap

from pipeline_planner._base.naming import counted
from pipeline_planner._model.layering.kept_rules import KeptRule, kept_rules
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.layers import LayerRule, Layers
from pipeline_planner._profiles.profile import CONFIG_VERSION
from pipeline_planner._rules.catalog import RULES

_WIDTH = 100

_TEMPLATE = """\
# Settings for pipeline-planner. They extend the built-in profile: tables merge, and lists grow.
version = {version}
profile = "{profile}"

# To drop a built-in list instead of adding to it, name it here and set it below.
# replace = ["layers.rules"]

[rules]
# Where nothing is reported: patterns of paths from the repository root.
# exclude = ["experimental/*"]

[rules.severity]
# "error", "warning", "note" or "off". Only errors fail `planner check`.
# `planner explain RULE` describes a rule.
{severities}

# A layer rule forbids includes and build deps; tests are exempt. A layer is a directory below
# {source_root}, with all that is in it, and `*` stands for any one directory.
#
# [[layers.rules]]
# within = ["Low"]
# forbid = ["High", "Dialect/*"]
# allow = ["High/Interfaces"]
# severity = "error"
# reason = "Shown with each finding."
{built_in}{proposed}"""


def starter_config(project: Project) -> str:
    built_in = [line for rule in project.profile.table(Layers).rules for line in _described(rule)]
    return _TEMPLATE.format(
        version=CONFIG_VERSION,
        profile=project.profile.name,
        severities="\n".join(f'# {rule.name} = "{rule.severity}"' for rule in RULES.values()),
        source_root=project.profile.tree.source_root or "the repository root",
        built_in="\n".join(["#", "# The profile already has these:", *built_in, ""]) if built_in else "",
        proposed="" if built_in else "".join(map(_proposal, kept_rules(project))),
    )


def _proposal(kept: KeptRule) -> str:
    state = f"Kept but for {counted(kept.breaking, 'include')}" if kept.breaking else "Kept everywhere"
    lines = ["[[layers.rules]]"]
    for key in ("within", "forbid"):
        # A JSON string is a TOML string, and has no line break that would end the comment.
        names = [json.dumps(name, ensure_ascii=False) for name in getattr(kept.rule, key)]
        line = f"{key} = [{', '.join(names)}]"
        lines += [line] if len(line) < _WIDTH else [f"{key} = [", *(f"    {name}," for name in names), "]"]
    lines.append(f"reason = {json.dumps(kept.rule.reason, ensure_ascii=False)}")
    heading = f"\n## {state}, while {kept.following} point the other way. To adopt it, remove the `# ` below.\n"
    return heading + "".join(f"# {line}\n" for line in lines)


def _described(rule: LayerRule) -> list[str]:
    text = f"{', '.join(rule.within)} {rule.verb} not use {', '.join(rule.forbid)}"
    text += f", other than {', '.join(rule.allow)}" if rule.allow else ""
    text += f", except in {', '.join(rule.exempt_files)}" if rule.exempt_files else ""
    return wrap(f"{text}.", _WIDTH, initial_indent="# - ", subsequent_indent="#   ")
