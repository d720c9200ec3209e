"""A built-in profile, extended by the tree's planner.toml.

A profile is a set of tables. The table `topic` is the dataclass in the module `topic` beside this one, and a built-in
profile's values for it are in `PROFILE/topic.toml`, over those that all share in `common/topic.toml`.
"""

import importlib
import posixpath
import tomllib
from collections.abc import Collection
from dataclasses import field, make_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Location
from pipeline_planner._base.records import error_at, instance_of, line_of_key, parse_toml, require_shape, stored_text
from pipeline_planner._profiles.tree import TreeTable
from pipeline_planner._source.cache import Cache
from pipeline_planner._source.facts import code_version, digest
from pipeline_planner._source.source import Source

CONFIG_FILE = "planner.toml"
CONFIG_VERSION = 1
GENERIC = "generic"

_HERE = Path(__file__).parent
_COMMON = "common"


class Table(Protocol):
    TABLE: ClassVar[str]


T = TypeVar("T", bound=Table)


class Profile:
    def __init__(self, name: str, config: bytes = b"", cache: Cache | None = None) -> None:
        self._data = config
        self._text = stored_text(CONFIG_FILE, config)
        self._config = parse_toml(CONFIG_FILE, config)
        self._tables: dict[str, Any] = {}
        if self._config:
            self._validate(cache or Cache(None))
        self.name: str = self._config.get("profile", name)
        self._replaced: list[str] = self._config.get("replace", [])

    def table(self, shape: type[T]) -> T:
        if shape.TABLE not in self._tables:
            merged = self._extend(_built_in(self.name, shape.TABLE), self._config.get(shape.TABLE, {}), shape.TABLE)
            self._tables[shape.TABLE] = instance_of(shape, merged)
        found: T = self._tables[shape.TABLE]
        return found

    def configured(self, shape: type[T]) -> T:
        """The table with only the values of planner.toml, for checks that apply to those alone."""
        found: T = instance_of(shape, self._config.get(shape.TABLE, {}))
        return found

    def location_of(self, *keys: str | int) -> Location:
        """Where planner.toml sets a value, such as `("layers", "rules", 0)`."""
        return Location(CONFIG_FILE, line_of_key(self._text, keys))

    @cached_property
    def tree(self) -> TreeTable:
        return self.table(TreeTable)

    @cached_property
    def fingerprint(self) -> str:
        files = sorted(file for name in (_COMMON, self.name) for file in (_HERE / name).glob("*.toml"))
        return digest(self._text, [file.read_bytes() for file in files])

    def from_source_root(self, path: str) -> str:
        """The repository path of something named from the source root."""
        return posixpath.join(self.tree.source_root, path).rstrip("/")

    def short(self, path: str) -> str:
        """`path` as people say it: from the source root where it lies below that."""
        return path.removeprefix(f"{self.tree.source_root}/")

    def _validate(self, cache: Cache) -> None:
        """Checks planner.toml, once for each content, so that later runs need not import pydantic."""
        key = digest(CONFIG_FILE, self._text, code_version("_base", "_profiles"))
        if cache.get(key):
            return
        version = self._config.get("version", CONFIG_VERSION)
        if version != CONFIG_VERSION:
            raise self._error("version", f"this release reads version {CONFIG_VERSION}, not {version!r}")
        require_shape(CONFIG_FILE, self._data, self._config, _config_shape())
        for dotted in self._config.get("replace", ()):
            topic, _, name = dotted.partition(".")
            if not isinstance(table := self._config.get(topic), dict) or name not in table:
                raise self._error("replace", f"{dotted!r} is not a TABLE.KEY that this file sets")
        if self._config.get("profile", GENERIC) not in built_in_names():
            raise self._error("profile", f"no such profile; there are {', '.join(built_in_names())}")
        cache.put(key, True)

    def _error(self, key: str, cause: str) -> InputError:
        return error_at(CONFIG_FILE, self._data, (key,), cause)

    def _extend(self, base: Any, extra: Any, dotted: str) -> Any:
        """Tables merge and lists grow, unless `replace` names them."""
        if dotted in self._replaced or type(base) is not type(extra):
            return extra
        if isinstance(base, dict):
            return base | {key: self._extend(base.get(key), value, f"{dotted}.{key}") for key, value in extra.items()}
        return base + extra if isinstance(base, list) else extra


def profile_of(source: Source, cache: Cache | None = None) -> Profile:
    return Profile(_detect(source.paths), source.read(CONFIG_FILE) if CONFIG_FILE in source.paths else b"", cache)


def built_in_names() -> list[str]:
    return sorted(file.parent.name for file in _HERE.glob("*/tree.toml"))


def markers() -> dict[str, str]:
    """The directory that each built-in profile is recognised by."""
    return {name: marker for name in built_in_names() if (marker := _built_in(name, TreeTable.TABLE).get("marker"))}


def table_shapes() -> dict[str, type[Table]]:
    modules = (importlib.import_module(f"{__package__}.{file.stem}") for file in sorted(_HERE.glob("[a-z]*.py")))
    classes = (value for module in modules for value in vars(module).values() if isinstance(value, type))
    return {shape.TABLE: shape for shape in classes if hasattr(shape, "TABLE")}


def _config_shape() -> type:
    """planner.toml as a dataclass, in which every key may be left out."""
    shapes = {"version": int, "profile": str, "replace": tuple[str, ...], **table_shapes()}
    return make_dataclass("Config", [(key, shape, field(default=None)) for key, shape in shapes.items()])


def _detect(paths: Collection[str]) -> str:
    found = (name for name, marker in markers().items() if any(path.startswith(f"{marker}/") for path in paths))
    return next(found, GENERIC)


def _built_in(name: str, topic: str) -> dict[str, Any]:
    files = (file for each in (_COMMON, name) if (file := _HERE / each / f"{topic}.toml").exists())
    return {key: value for file in files for key, value in tomllib.loads(file.read_text(encoding="utf-8")).items()}
