import errno
import os
import subprocess
import sys

import pytest

from firth.files import replacing, require_space, require_writable


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "model"
    path.write_bytes(b"old")
    with pytest.raises(RuntimeError), replacing(path) as file:
        file.write(b"new")
        raise RuntimeError
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("model", b"old")]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    path, link = tmp_path / "model", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with replacing(link) as file:
        file.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777, link.is_symlink()) == (b"new", 0o600, True)


def test_the_draft_of_a_dead_writer_goes_and_that_of_a_live_one_stays(tmp_path):
    program = "from firth.files import *; draft = replacing('m[1]'); draft.__enter__(); os._exit(0)"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    (dead,) = tmp_path.iterdir()
    with replacing(tmp_path / "m[1]") as slow:
        with replacing(tmp_path / "m[1]") as quick:
            quick.write(b"quick")
        slow.write(b"slow")
    assert not dead.exists()
    assert (tmp_path / "m[1]").read_bytes() == b"slow"


def test_an_output_is_refused_if_it_is_an_input_or_a_folder(tmp_path):
    (tmp_path / "text").touch()
    with pytest.raises(ValueError, match="also an input"):
        require_writable(tmp_path / "." / "text", [tmp_path / "text"])
    with pytest.raises(IsADirectoryError):
        require_writable(tmp_path)


def test_an_output_larger_than_its_disk_is_refused(tmp_path):
    require_space(tmp_path / "model", 1)
    with pytest.raises(OSError, match=r"needs 1,000,000,000,000\.0 MB, and its disk has") as caught:
        require_space(tmp_path / "model", 10**18)
    assert (caught.value.errno, caught.value.filename) == (errno.ENOSPC, str(tmp_path / "model"))


def test_an_output_past_the_limit_on_a_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(pytest.importorskip("resource"), "getrlimit", lambda _: (10**5, 10**5))
    with pytest.raises(OSError, match=r"allows 0\.1 MB"):
        require_space(tmp_path / "model", 10**5 + 1)


def test_a_draft_older_than_the_process_with_its_id_goes(tmp_path):
    draft = tmp_path / f".model.{os.getpid()}.abcd.draft"
    draft.touch()
    os.utime(draft, (1e9, 1e9))
    require_writable(tmp_path / "model")
    assert not draft.exists()


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (tmp_path / "model").touch(0o444)
    monkeypatch.setattr(os, "access", lambda path, _: path.stat().st_mode & 0o200)  # as if not root
    with pytest.raises(PermissionError, match="read-only"):
        require_writable(tmp_path / "model")


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_the_draft_of_a_private_file_is_private(tmp_path):
    (tmp_path / "model").touch(0o600)
    with replacing(tmp_path / "model") as file:
        assert os.fstat(file.fileno()).st_mode & 0o777 == 0o600


def test_a_sync_that_fails_fails_the_write(tmp_path, monkeypatch):
    def sync(_):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(OSError, match="cannot write: Input"), replacing(tmp_path / "model") as file:
        file.write(b"new")
    assert not any(tmp_path.iterdir())


def test_a_file_can_be_saved_as_python_exits(tmp_path):
    program = "import atexit, firth; atexit.register(firth.Vectors(['a'], [[1.0]]).save, 'm')"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert (tmp_path / "m").exists()
