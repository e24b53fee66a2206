"""`install`, which gives firth's modules to packages that import Gensim themselves."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.metadata import Distribution, DistributionFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from firth.gensim.scope import MODULES, VERSION, absent, why_absent

_OURS = {"gensim", *(f"gensim.{name}" for name in MODULES)}
_real_modules: dict[str, ModuleType] = {}  # Gensim's own, while they are out of `sys.modules`
_lock = threading.RLock()


def install() -> None:
    """From here on, `import gensim` gives `firth.gensim`.

    Call it before importing a package that uses Gensim. A name that firth lacks comes from the real Gensim,
    if that is installed.
    """
    with _lock:
        if _Importer not in sys.meta_path:
            _real_modules.update(_take_gensim_modules())
            sys.meta_path.insert(0, _Importer)
            sys.meta_path.append(_Metadata)  # type: ignore[arg-type]
            import_module("gensim.models")


class _Importer:
    """The first of the import system's finders, and the loader of every module named `gensim...`."""

    @classmethod
    def find_spec(cls, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, cls) if name.partition(".")[0] == "gensim" else None  # type: ignore[arg-type]

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        """The import system makes a blank one, which `exec_module` replaces."""

    @staticmethod
    def exec_module(blank: ModuleType) -> None:
        name = blank.__name__
        sys.modules[name] = _our_module(name) if name in _OURS else _real_module(name)


class _Metadata(Distribution):
    """For packages that ask which version of Gensim is installed. As the last finder, it yields to Gensim."""

    @staticmethod
    def find_spec(*_: object) -> None: ...

    @classmethod
    def find_distributions(cls, context: DistributionFinder.Context) -> list[Distribution]:
        return [cls()] if context.name == "gensim" else []

    def read_text(self, filename: str) -> str | None:
        return f"Name: gensim\nVersion: {VERSION}\n" if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Any:
        return Path(__file__).parent.parent / path


def _our_module(name: str) -> ModuleType:
    module = import_module(f"firth.{name}")
    vars(module)["__getattr__"] = partial(_missing_attribute, name)
    for child, value in list(vars(module).items()):  # `gensim.utils.x` then works without an import
        if f"{name}.{child}" in _OURS and isinstance(value, ModuleType):
            _our_module(f"{name}.{child}")
    return module


def _missing_attribute(module: str, name: str) -> Any:
    if f"{module}.{name}" in _OURS:
        return import_module(f"{module}.{name}")
    if not name.startswith("__"):
        with suppress(ModuleNotFoundError):
            real = _real_module(module)
            return getattr(real, name) if hasattr(real, name) else _real_module(f"{module}.{name}")
    raise absent(f"firth.{module}", name)


def _real_module(name: str) -> ModuleType:
    with _real_gensim():
        try:
            utils: Any = import_module("gensim.utils")
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(why_absent(f"firth.{name}") or str(error), name=name) from None
        if not hasattr(utils.unpickle, "__wrapped__"):  # a pickle finds its classes by their modules' names
            utils.unpickle, utils.SaveLoad.save = map(_real_gensim(), (utils.unpickle, utils.SaveLoad.save))
        return import_module(name)


@contextmanager
def _real_gensim() -> Iterator[None]:
    """Undo `install` for a while. Gensim's modules must find one another: its Doc2Vec needs its Word2Vec."""
    with _lock:
        if _Importer not in sys.meta_path:  # it is undone already
            yield
            return
        ours = _take_gensim_modules()
        sys.modules.update(_real_modules)
        sys.meta_path.remove(_Importer)
        try:
            yield
        finally:
            _real_modules.update(_take_gensim_modules())
            sys.modules.update(ours)
            sys.meta_path.insert(0, _Importer)


def _take_gensim_modules() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "gensim"}
