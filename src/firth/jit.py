"""How Python functions become machine code: on first use, without the GIL, and cached on disk."""

import gc
import hashlib
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numba import njit, uint64
from numba.core import caching, serialize

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any], *, allocates: bool = True) -> Any:
    """Compile a function that Python calls."""
    # Numba's cache notices edits to the function's own file alone, but files it under the function's name.
    reachable = b"".join(_reachable(sys.modules[function.__module__], set()))
    function.__qualname__ += "_" + hashlib.sha256(_source(__file__) + reachable).hexdigest()[:10]
    compiled = njit(nogil=True, _nrt=allocates, **_OPTIONS)(function)
    if compiled is function:  # under NUMBA_DISABLE_JIT
        return function
    compiled.compile = _collection_paused()(compiled.compile)
    with suppress(RuntimeError):  # no folder can be written: compile in each process
        compiled._cache = _Cache(function)  # as `enable_caching` does with Numba's own
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It cannot allocate arrays."""
    return njit(forceinline=True, no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function)


def routine(function: Callable[..., Any]) -> Any:
    """As `inline`, for a function so large that one copy should serve all its callers."""
    return njit(no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function)


# Without allocation there is no reference counting, whose atomic writes would have threads contend.
lean_kernel = partial(kernel, allocates=False)


@inline
def mix(counter: Any) -> Any:
    """64 random bits from a counter (SplitMix64), so that a draw needs no state and no order."""
    x = uint64(counter) * uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> uint64(27))) * uint64(0x94D049BB133111EB)
    return x ^ (x >> uint64(31))


@contextmanager
def _collection_paused() -> Iterator[None]:
    """Compiling makes millions of objects that it keeps. Searching them for garbage takes a tenth of it."""
    was_enabled = gc.isenabled()
    if was_enabled:  # otherwise another thread may be about to enable it
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _reachable(module: ModuleType, seen: set[ModuleType]) -> Iterator[bytes]:
    """All that can end up in the machine code of a module's kernels.

    That is its source, the constants that it holds or imports, and the same for each module of its package
    from which it imports compiled functions, named tuples or enumerations.
    """
    seen.add(module)
    yield _source(module.__file__)
    yield from _constants(module)
    package = module.__name__.partition(".")[0]
    for value in list(vars(module).values()):
        home = value if isinstance(value, ModuleType) else sys.modules.get(getattr(value, "__module__", ""))
        if home is None or home in seen or home.__name__.partition(".")[0] != package:
            continue
        if _has_compiled_code(home) or (isinstance(value, type) and issubclass(value, tuple | Enum)):
            yield from _reachable(home, seen)
        elif home is value:
            yield from _constants(home)


def _has_compiled_code(module: ModuleType) -> bool:
    return any(type(value).__module__.startswith("numba.") for value in vars(module).values())


def _constants(module: ModuleType) -> Iterator[bytes]:
    for name, value in vars(module).items():
        if not name.startswith("__"):
            yield from (name.encode() + part for part in _frozen(value))


def _frozen(value: Any) -> Iterator[bytes]:
    """A global's value, if it is of a kind that Numba copies into machine code."""
    if isinstance(value, tuple):
        for item in value:
            yield from _frozen(item)
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"{value.dtype}{value.shape}".encode() + hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, int | float | str | bytes | np.generic | np.dtype):
        yield repr(value).encode()


@cache
def _source(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


class _Checksummed(caching.CompileResultCacheImpl):
    """Damaged machine code would crash the process, or give wrong numbers."""

    def reduce(self, result: Any) -> tuple[bytes, bytes]:
        data = serialize.dumps(super().reduce(result))
        return hashlib.sha256(data).digest(), data

    def rebuild(self, context: Any, stored: tuple[bytes, bytes]) -> Any:
        checksum, data = stored
        if hashlib.sha256(data).digest() != checksum:
            raise ValueError("the cached machine code is damaged")
        return super().rebuild(context, pickle.loads(data))


class _Cache(caching.FunctionCache):
    """A cache whose failures, such as a full disk or a damaged file, cost only the time to compile."""

    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._emptied_on_failure():
            return super().load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with self._emptied_on_failure():
            super().save_overload(signature, result)

    @contextmanager
    def _emptied_on_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception:  # a damaged pickle can raise any kind
            with suppress(OSError):
                self.flush()
