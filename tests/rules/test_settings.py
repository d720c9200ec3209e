import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._rules.run import check
from pipeline_planner._rules.settings import require_valid_settings
from tests.trees import project

TREE = {"~/Codegen/A.h": "", "~/Utils/B.cpp": '#include "iree/compiler/Codegen/A.h"\n'}
RULE = '[[layers.rules]]\nwithin = ["Utils"]\nforbid = ["Codegen"]\nreason = "No."\n'


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            RULE + '[[layers.rules]]\nwithin = ["Utils"]\nforbid = [\n"Codegen",\n"Codgen",\n]\nreason = "No."\n',
            "planner.toml:9: the layer 'Codgen' matches no directory; did you mean Codegen?",
        ),
        (RULE.replace('["Utils"]', '["Dialect/*"]'), "planner.toml:2: the layer 'Dialect/*' matches no directory"),
        (RULE.replace('["Codegen"]', "[]"), "planner.toml:3: a layer rule's 'forbid' must not be empty"),
        (RULE + "alow = []\n", "planner.toml:5: layers.rules.0.alow: unknown key; did you mean allow?"),
        ('[rules.severity]\n\nlayring = "off"\n', "planner.toml:3: no rule is named 'layring'; did you mean layering?"),
        ('[rules.severity]\nlayering = "fatal"\n', "planner.toml:2: rules.severity.layering: expected 'error' or"),
        ('[rules]\nexclude = ["old/*"]\n', "planner.toml:2: the pattern 'old/*' matches no file"),
    ],
)
def test_a_fault_names_its_line(config, message):
    with pytest.raises(InputError) as raised:
        require_valid_settings(project(TREE, {"planner.toml": config}))
    assert str(raised.value).startswith(message)


@pytest.mark.parametrize(
    ("config", "severities"),
    [
        ("", ["error"]),
        ('[rules.severity]\nlayering = "note"', ["note"]),
        ('[rules.severity]\nlayering = "off"', []),
        ('[rules]\nexclude = ["*/Utils/*"]', []),
    ],
)
def test_severities_and_exclusions(config, severities):
    tree = project(TREE, {"planner.toml": config})
    require_valid_settings(tree)
    assert [finding.severity for finding in check(tree, ["layering"])] == severities
