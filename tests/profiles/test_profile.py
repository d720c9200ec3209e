import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._profiles.profile import Profile, built_in_names, table_shapes

CONFIG = 'version = 1\n# Caf\xe9\n[tree]\nroots = ["extra"]\n\n[tree.aliases]\nX = "Y"\n'


@pytest.mark.parametrize("name", built_in_names())
def test_every_built_in_table_loads(name):
    assert all(isinstance(Profile(name).table(shape), shape) for shape in table_shapes().values())


@pytest.mark.parametrize(
    "saved",
    [
        CONFIG.encode(),
        CONFIG.encode("utf-8-sig"),
        CONFIG.encode("latin-1"),
        CONFIG.encode("utf-16"),
        CONFIG.replace("\n", "\r\n").encode(),
    ],
)
def test_lists_grow_and_tables_merge(saved):
    tree = Profile("iree", saved).tree
    assert tree.roots == ("compiler", "extra")
    assert (tree.aliases["X"], tree.aliases["GlobalOpt"]) == ("Y", "GlobalOptimization")


def test_replace_discards_the_built_in_value():
    assert Profile("iree", b'replace = ["tree.roots"]\n[tree]\nroots = ["extra"]').tree.roots == ("extra",)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("\n[tre]\n", "planner.toml:2: tre: unknown key; did you mean tree"),
        ("[tree]\n\nroot = []\n", "planner.toml:3: tree.root: unknown key; did you mean roots"),
        ('[tree]\nroots = "a"\n', "planner.toml:2: tree.roots: expected a list"),
        (
            '[[tree.stages]]\nname = "A"\ndirectory = "A"\n[[tree.stages]]\nname = "B"\n',
            "planner.toml:4: .*'directory' is missing",
        ),
        ("version = 2\n", "planner.toml:1: version: this release reads version 1"),
        ('\nprofile = "x"\n', "planner.toml:2: profile: no such profile"),
        ("[tree]\nroots = [\n", "planner.toml:2: "),
        ("[tree]\n<<<<<<< ours\n", "planner.toml:2: unresolved merge conflict"),
    ],
)
def test_errors_name_the_line(config, message):
    with pytest.raises(InputError, match=message):
        Profile("iree", config.encode())
