"""Compile the GPU kernel for sm_90, which needs no GPU, and report what it takes of a multiprocessor."""

import argparse
import itertools
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.runtime.jit import create_function_from_signature

import firth
from benchmarks.harness import print_table
from firth.backends.gpu import GpuBackend, ceilings
from firth.backends.gpu.backend import LAUNCH
from firth.backends.gpu.kernels import train_tiles
from firth.training.learner import prepare

HOPPER = GPUTarget("cuda", 90, 32)


class _HostBackend(GpuBackend):
    def _open_device(self) -> torch.device:
        return torch.device("cpu")


def launch_arguments(**changes: Any) -> dict[str, Any]:
    """Those of a real launch, so that the compiler sees the types and alignments that training gives it."""
    settings = firth.Settings(min_count=1, sample=0, **changes)
    corpus = firth.read_corpus(["the cat sat on the mat " * 50], settings)
    backend = _HostBackend(prepare(corpus.words, corpus.counts, None, settings).job, corpus)
    with patch.object(ceilings, "most_repeats", lambda tokens, span, words: torch.ones(words)):
        plan = backend.planner.plan(backend.feed.take((0, len(corpus))), seed=1)
    arguments = backend.arguments(plan, 0.05, 0.04) | {"losses": torch.empty(2)}
    backend.close()
    return arguments | LAUNCH


def compiled(function: Any, **arguments: Any) -> Any:
    """What a launch with these arguments would run on Hopper."""
    compiler = make_backend(HOPPER)
    bind = create_function_from_signature(function.signature, function.params, compiler)
    options, signature, constants, facts = function._pack_args(compiler, arguments, *bind(**arguments))
    return triton.compile(ASTSource(function, signature, constants, facts), HOPPER, vars(options))


def resources(**changes: Any) -> dict[str, int]:
    kernel = compiled(train_tiles, **launch_arguments(**changes))
    with tempfile.TemporaryDirectory() as folder:
        (binary := Path(folder, "kernel.cubin")).write_bytes(kernel.asm["cubin"])
        command = [triton.knobs.nvidia.cuobjdump.path, "--dump-resource-usage", binary]
        usage = dict(re.findall(r"(\w+):(\d+)", subprocess.check_output(command, text=True)))
    atomics = re.findall(r"\b(?:atom|red)\.global\S*", kernel.asm["ptx"])
    return {
        "registers": int(usage["REG"]),
        "spilled bytes": int(usage["STACK"]),
        "shared bytes": kernel.metadata.shared,
        "tensor-core products": kernel.asm["ptx"].count("mma_async"),
        "floats per atomic": min(int((re.findall(r"\.v(\d)", atomic) or [1])[0]) for atomic in atomics),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dim", type=int, nargs="+", default=[100, 128, 300, 1024])
    parser.add_argument("--window", type=int, default=5)
    parser.add_argument("--subwords", type=int, nargs=2)
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    ids, rows = torch.zeros(2, dtype=torch.int32), []
    compiled(ceilings.count_repeats, tokens=ids, most=ids, size=2, span=2, **ceilings.LAUNCH)
    for architecture, dim in itertools.product(("skipgram", "cbow"), given.dim):
        shape = {"architecture": architecture, "dim": dim}
        rows.append(shape | resources(**shape, window=given.window, subwords=given.subwords))
    if given.json:
        print(json.dumps(rows))
    else:
        print_table(rows)


if __name__ == "__main__":
    main()
