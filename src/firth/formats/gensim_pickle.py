"""Reading a pickle as data. Nothing that it names is imported or called.

Python's own unpickler is not enough, even with a list of allowed names: a few bytes make it allocate
gigabytes for its memo, or overflow the C stack while hashing nested tuples. Here a tuple is a list.
"""

import math
import pickletools
import re
from dataclasses import dataclass, field
from mmap import mmap
from typing import Any

import numpy as np

_BUILTINS = "bytes frozenset hash int set"
_GENSIM = """Word2Vec Word2VecTrainables Word2VecVocab FastText FastTextTrainables FastTextVocab
Vocab CompatVocab KeyedVectors EuclideanKeyedVectors FastTextKeyedVectors Word2VecKeyedVectors
WordEmbeddingsKeyedVectors"""
_MODULES = """word2vec keyedvectors fasttext wrappers.fasttext
deprecated.word2vec deprecated.keyedvectors deprecated.fasttext deprecated.fasttext_wrapper"""
_ALLOWED = {
    **{f"gensim.models.{module}": _GENSIM for module in _MODULES.split()},  # classes moved between releases
    "gensim.models.phrases": "Phrases FrozenPhrases Phraser original_scorer npmi_scorer",
    "gensim.models.deprecated.old_saveload": "call_on_class_only",
    "gensim.utils": "call_on_class_only",
    "builtins": _BUILTINS,
    "__builtin__": f"{_BUILTINS} long",
    "_codecs": "encode",
    # Python 3.4 writes one of the others for `collections`.
    **dict.fromkeys(["collections", "UserDict", "UserList", "UserString"], "Counter OrderedDict defaultdict"),
    "numpy": "dtype memmap ndarray",
    "numpy.core.multiarray": "_reconstruct scalar",
    "numpy.core.numeric": "_frombuffer",
}
_OPCODES = {ord(opcode.code): opcode for opcode in pickletools.opcodes}
_LITERAL = re.compile(r"(BIN)?INT[12]?|LONG1|BINFLOAT|(SHORT_)?BINUNICODE8?|(SHORT_)?BINBYTES8?|BYTEARRAY8")
_LITERALS = {opcode.name for opcode in pickletools.opcodes if _LITERAL.fullmatch(opcode.name)}
_TYPE = re.compile(r"[<>|](b1|f[248]|[iu][1248]|U\d{1,5})")
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_GROWTH = 64  # a pickle can refer to one value again and again; its values may take so many times its size


class RefusedError(ValueError):
    """A pickle names something that is not on the list."""


class OldString(str):
    """A `str` of Python 2, which may be text or an array's bytes. Each character is one byte."""


class _Tuple(list[Any]):
    """As a dict's key it is hashed by identity, however deeply it is nested."""

    __hash__ = object.__hash__  # type: ignore[assignment]


@dataclass(eq=False, repr=False)
class Call:
    """A name, or the call of one that a real unpickler would have made."""

    name: str
    arguments: Any = None
    state: Any = None
    items: dict[Any, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return self.name


class Pickle:
    """The object in a file as lists, dicts, literals and `Call`s, and the means to turn those into values."""

    def __init__(self, data: mmap) -> None:
        self._stack: list[Any] = []
        self._marks: list[int] = []
        self._memo: list[Any] = []
        self._bytes_left = _GROWTH * len(data)
        self.root = self._run(data)

    def _run(self, data: mmap) -> Any:
        while (opcode := _OPCODES[data.read_byte()]).name != "STOP":
            self._step(opcode.name, opcode.arg and opcode.arg.reader(data))  # type: ignore[arg-type]
        return self._stack.pop()

    def _step(self, opcode: str, argument: Any) -> None:
        stack = self._stack
        if opcode in _LITERALS:  # huge integers could be made to share one hash
            huge = isinstance(argument, int) and argument.bit_length() > 64
            stack.append(Call("a huge integer") if huge else argument)
        elif opcode == "MEMOIZE":
            self._memo.append(stack[-1])
        elif opcode in ("BINGET", "LONG_BINGET"):
            stack.append(self._memo[argument])
        elif opcode in _CONSTANTS:
            stack.append(_CONSTANTS[opcode])
        elif opcode == "MARK":
            self._marks.append(len(stack))
        elif opcode in ("TUPLE1", "TUPLE2", "TUPLE3"):
            stack.append(_Tuple(self._take(-int(opcode[-1]))))
        elif opcode in ("TUPLE", "FROZENSET"):
            stack.append(_Tuple(self._take(self._marks.pop())))
        elif opcode in ("REDUCE", "NEWOBJ"):
            stack[-2:] = (Call(stack[-2].name, stack[-1]),)
        elif opcode == "BUILD":
            stack[-1].state = stack.pop()
        elif opcode in ("APPEND", "APPENDS", "ADDITEMS"):
            items = self._take(-1 if opcode == "APPEND" else self._marks.pop())
            stack[-1].extend(items)
        elif opcode in ("SETITEM", "SETITEMS"):
            items = self._take(-2 if opcode == "SETITEM" else self._marks.pop())
            mapping = stack[-1].items if isinstance(stack[-1], Call) else stack[-1]
            mapping.update(zip(items[::2], items[1::2]))
        elif opcode.startswith("EMPTY_"):
            stack.append({} if opcode == "EMPTY_DICT" else [])
        elif opcode in ("BINPUT", "LONG_BINPUT"):
            self._memo += [None] * (argument == 1 and not self._memo)  # Python 2 counts from 1
            self._memo[argument : argument + 1] = stack[-1:]
        elif opcode in ("GLOBAL", "STACK_GLOBAL"):
            stack.append(_named(*(argument.split(" ", 1) if argument else self._take(-2))))
        elif opcode.endswith("BINSTRING"):
            stack.append(OldString(argument))
        elif opcode not in ("PROTO", "FRAME"):
            raise ValueError(f"Gensim does not write the instruction {opcode}")

    def _take(self, start: int) -> list[Any]:
        items = self._stack[start:]
        del self._stack[start:]
        return items

    def scalar(self, value: Any) -> Any:
        """A Python or NumPy scalar as a plain value. Anything else stays as it is."""
        if isinstance(value, Call) and value.name == "scalar":
            dtype, data = value.arguments
            return self._view(dtype, data, [1]).item()
        if isinstance(value, str):
            self._count_output(len(value))
        return _decoded(_bytes(value)) if isinstance(value, OldString) else value

    def text(self, value: Any) -> str:
        """A string, or the UTF-8 bytes that Gensim 3 kept phrases as."""
        if type(value) is not str:
            value = _decoded(_bytes(value))
        self._count_output(len(value) + 1)
        return value

    def scalars(self, values: Any) -> list[Any]:
        """The members of a list, tuple or set, or the keys of a dict."""
        if isinstance(values, Call) and values.name in ("set", "frozenset"):
            (values,) = values.arguments
        self._count_output(len(values))
        kinds = set(map(type, values))
        if kinds == {str}:
            self._count_output(sum(map(len, values)))
        return list(values if kinds in ({str}, {int}) else map(self.scalar, values))

    def array(self, value: Any) -> Any:
        """An array as a view of its bytes, or as a list if it holds objects."""
        match value:
            case Call("_reconstruct", _, [_, _, _, _, list(objects)]):
                return self.scalars(objects)
            case Call("_reconstruct", _, [_, shape, dtype, fortran, data]):
                return self._view(dtype, data, shape, "F" if fortran else "C")
            case Call("_frombuffer", [data, dtype, shape, "C" | "F" as order]):
                return self._view(dtype, data, shape, order)
        raise ValueError("an array is missing")

    def _view(self, dtype: Call, data: Any, shape: list[int], order: Any = "C") -> np.ndarray:
        self._count_output(len(data := _bytes(data)))
        if not _TYPE.fullmatch(code := "".join([dtype.state[1], dtype.arguments[0]])):
            raise ValueError(f"it holds an array of the type {code!r:.20}")
        if len(shape) > 2 or not all(type(size) is int and size >= 0 for size in shape):
            raise ValueError("an array has an impossible shape")
        if "U" in code and np.frombuffer(data, f"{code[0]}u4").max(initial=0) > 0x10FFFF:
            raise ValueError("a string is not Unicode")
        if not data and math.prod(shape) == 1:  # the empty string
            return np.zeros(shape, code)
        return np.frombuffer(data, code).reshape(shape, order=order)

    def _count_output(self, size: int) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise ValueError(f"it unfolds to over {_GROWTH} times its size")


def _bytes(value: Any) -> bytes | bytearray:
    if isinstance(value, Call):  # protocol 2 spells bytes as text
        value = value.arguments[0] if value.arguments else ""
    if not isinstance(value, str | bytes | bytearray):
        raise ValueError("a string is missing")
    return value.encode("latin-1") if isinstance(value, str) else value


def _decoded(data: bytes | bytearray) -> str:
    """Bytes that are not UTF-8 are read as Gensim 4 reads those of Python 2."""
    try:
        return data.decode()
    except UnicodeError:
        return data.decode("latin-1")


def _named(module: Any, name: Any) -> Call:
    if not isinstance(module, str) or not isinstance(name, str):
        raise ValueError("a name is not text")
    if f"{module}.".startswith("numpy.random."):  # its names change with each NumPy, and none is needed
        return Call("a random generator")
    if name in _ALLOWED.get(module.replace("numpy._core", "numpy.core"), "").split():
        return Call(name)
    raise RefusedError(f"{module:.200}.{name:.200}")
