"""Each call of `api` and each command line that the release accepted is still accepted."""

import inspect
import json
from operator import attrgetter

import pytest

from pipeline_planner import api
from pipeline_planner._cli.main import application
from tests.compatibility.released import RELEASED

API = json.loads((RELEASED / "api.json").read_text())
COMMAND_LINES = [line.split() for line in (RELEASED / "commands.txt").read_text().splitlines()]
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL")


def test_the_public_names():
    assert set(API["names"]) <= set(api.__all__) <= set(vars(api))


@pytest.mark.parametrize(("name", "released"), API["members"].items(), ids=list(API["members"]))
def test_the_signatures(name, released):
    member = attrgetter(name)(api)
    if released is None:
        assert inspect.isdatadescriptor(member)
        return
    _, *parameters = inspect.signature(member).parameters.values()
    today = {parameter.name: parameter for parameter in parameters}
    positional = [old["name"] for old in released if old["kind"] in POSITIONAL]
    assert list(today)[: len(positional)] == positional
    for old in released:
        parameter = today.pop(old["name"])
        assert parameter.kind.name == old["kind"]
        assert "default" not in old or repr(parameter.default) == old["default"]
    required = [p.name for p in today.values() if p.default is p.empty and not p.kind.name.startswith("VAR_")]
    assert required == []


@pytest.mark.parametrize("name", sorted({line[0] for line in COMMAND_LINES}))
def test_the_commands_and_their_flags(name):
    app = application()
    for line in (line for line in COMMAND_LINES if line[0] == name):
        # The lines are parsed and not run. An unknown flag, value or command raises an error.
        command, _, _ = app.parse_args(line, exit_on_error=False, print_error=False)
        assert command is app[name].default_command
