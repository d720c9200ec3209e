import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.records import require_shape
from pipeline_planner._profiles import profile
from pipeline_planner._profiles.profile import Profile, built_in_names, table_shapes
from pipeline_planner._source.cache import Cache

CONFIG = 'version = 1\n# Caf\xe9\n[tree]\nroots = ["extra"]\n\n[tree.aliases]\nX = "Y"\n'


@pytest.mark.parametrize("name", built_in_names())
def test_every_built_in_table_is_valid(name):
    for topic, shape in table_shapes().items():
        require_shape(topic, b"", profile._built_in(name, topic), shape)
        assert isinstance(Profile(name).table(shape), shape)


def test_a_config_is_validated_once_for_each_content(tmp_path, monkeypatch):
    validated, cache = [], Cache(tmp_path)
    monkeypatch.setattr(profile, "require_shape", lambda name, data, *_: validated.append(data))
    for config in (b"", b"version = 1", b"version = 1", b"[tree]"):
        Profile("iree", config, cache)
    assert validated == [b"version = 1", b"[tree]"]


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
        ('[experiments]\nrounds = "2"\n', "planner.toml:2: experiments.rounds: expected a whole number, found '2'"),
        ("[tree]\nrefactorable = 1\n", "planner.toml:2: tree.refactorable: expected true or false, found 1"),
        ("[tree]\nmarker = 2024-01-01\n", "planner.toml:2: tree.marker: expected a string, found datetime.date"),
        ('[rules.severity]\ncycle = "no"\n', "planner.toml:2: rules.severity.cycle: expected 'error' .* found 'no'"),
        ('[[tree.stages]]\nnam = "A"\n', "planner.toml:2: tree.stages.0.nam: unknown key; did you mean name"),
        ("tree = 1\n", "planner.toml:1: tree: expected a table"),
        ("[tree]\naliases = []\n", "planner.toml:2: tree.aliases: expected a table"),
        ('[tree]\nTABLE = "x"\n', "planner.toml:2: tree.TABLE: unknown key"),
        ('replace = ["tree.roots"]\n', "planner.toml:1: replace: 'tree.roots' is not a TABLE.KEY"),
        ("version = 2\n", "planner.toml:1: version: this release reads version 1"),
        ('\nprofile = "x"\n', "planner.toml:2: profile: no such profile"),
        ("[tree]\nroots = [\n", "planner.toml:2: "),
        ("[tree]\n<<<<<<< ours\n", "planner.toml:2: unresolved merge conflict"),
    ],
)
def test_errors_name_the_line(config, message):
    with pytest.raises(InputError, match=message):
        Profile("iree", config.encode())
