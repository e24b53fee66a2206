import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space, and deletes mapped files")
def test_damaged_files_are_usable_or_refused_within_the_caps():
    pytest.importorskip("gensim")
    pytest.importorskip("faiss")
    pytest.importorskip("tokenizers")
    command = [sys.executable, Path(__file__).with_name("run.py"), "0", "400"]
    environment = os.environ | {
        "MALLOC_ARENA_MAX": "2"
    }  # the cap counts addresses, and each arena takes many
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    last = done.stdout.rstrip().rpartition("\n")[2]
    assert done.returncode == 0, f"after case {last}:\n{done.stderr}"
    outcomes = json.loads(last)
    assert min(outcomes["used"], outcomes["refused"]) > 200
