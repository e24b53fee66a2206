"""Files at an address, such as `https://`, `s3://` or `hf://`. No message shows a password or a token."""

import errno
import os
import re
import string
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import quote, unquote, urlsplit

from firth import extras
from firth.progress import Progress, Report, silent

_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]{1,30}://"
# A password that was pasted as it is may hold a slash, so a colon that starts no port starts one.
_USER = re.compile(r"(?<=://)(?:[^/:\[]*:(?!\d+(?:[/?]|$)).*|[^/?]*)@")
_PAUSES = (0.5, 2)  # seconds before each further try of a download from the web
_SECONDS_OF_SILENCE = 60  # after which a connection counts as cut


@dataclass(frozen=True, repr=False)
class Address:
    """A file or folder elsewhere. As a string or a path, it lacks the user, password and query of `url`."""

    url: str

    def __str__(self) -> str:
        return _USER.sub("", self.url, count=1).partition("?")[0].partition("#")[0]

    __repr__ = __fspath__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        """Another machine connects with its own credentials."""
        return Address, (self.url,)

    @property
    def name(self) -> str:
        """The last part of its path."""
        return PurePosixPath(unquote(str(self))).name

    @property
    def is_web(self) -> bool:
        """Whether it is on a web server, which cannot list a folder."""
        return self.url.lower().startswith(("http:", "https:"))

    def files(self) -> list["RemoteFile"]:
        """The file itself, or those under the folder in order of name, without hidden ones."""
        if self.is_web:
            return [RemoteFile(self)]
        with self.naming_faults(self):
            system, root = self.location
            if (found := system.info(root))["type"] == "file":
                return [RemoteFile(self, size=found["size"])]
            listing = system.find(root, detail=True)
        sizes = {PurePosixPath(path).relative_to(found["name"]): listing[path]["size"] for path in listing}
        shown = [path for path in sizes if not any(part.startswith(".") for part in path.parts)]
        return [RemoteFile(self, str(path), sizes[path]) for path in sorted(shown)]

    @cached_property
    def location(self) -> tuple[Any, str]:
        """Its file system, as fsspec's, and its path there."""
        import fsspec
        from fsspec.implementations.arrow import ArrowFSWrapper
        from pyarrow.fs import FileSystem

        if (user := _USER.search(self.url)) and re.search(r"[/?#]", user[0]):
            raise ValueError("in a password, write / as %2F, ? as %3F and # as %23")
        if self.is_web:
            extras.require("remote", "aiohttp")
            from aiohttp import ClientTimeout

            timeout = ClientTimeout(sock_connect=_SECONDS_OF_SILENCE, sock_read=_SECONDS_OF_SILENCE)
            system = fsspec.filesystem(
                "https", encoded=True, client_kwargs={"timeout": timeout, "trust_env": True}
            )
            return system, quote(self.url, safe=string.punctuation)  # a signed address must stay as it is
        if self.url.startswith("hf:"):
            extras.require("remote", "huggingface_hub")
            return fsspec.url_to_fs(self.url, skip_instance_cache=True)
        # PyArrow brings its own drivers for S3 and the like, so these need no further package.
        system, path = FileSystem.from_uri(self.url.replace(" ", "%20"))
        return ArrowFSWrapper(system, skip_instance_cache=True), path

    @contextmanager
    def naming_faults(self, name: object) -> Iterator[None]:
        """Whatever a driver raises becomes an OSError about `name`, without the address's secrets."""
        try:
            yield
        except extras.MissingExtraError:
            raise
        except FileNotFoundError:
            raise FileNotFoundError(errno.ENOENT, "no such file or folder", str(name)) from None
        except Exception as error:
            reason = without_secrets(str(error).replace(self.url, str(self))) or type(error).__name__
            raise OSError(f"cannot read {name}: {reason}") from None


@dataclass(frozen=True)
class RemoteFile:
    """The file at an `address`, or at the path `inner` under it. Its `size` in bytes may be unknown."""

    address: Address
    inner: str = ""
    size: int | None = None

    def __str__(self) -> str:
        return f"{str(self.address).rstrip('/')}/{self.inner}" if self.inner else str(self.address)

    @contextmanager
    def open(self) -> Iterator[Any]:
        """Its bytes, of which only those that are read are fetched."""
        with self.address.naming_faults(self):
            system, path = self._location()
            with system.open(path, "rb") as stream:
                yield stream

    def measure(self) -> int:
        """Its size, for which a web server must be asked."""
        if self.size is not None:
            return self.size
        with self.open() as stream:
            if stream.size is None:
                raise ValueError("its server does not tell its size")
            return int(stream.size)

    def download(self, copy: IO[bytes], report: Report = silent) -> None:
        """Write it into `copy`. The drivers for stores try again by themselves, and the web's does not."""
        from fsspec.callbacks import Callback

        def tell(size: int | None, done: int) -> None:
            report(Progress("downloading", done, size or self.size, PurePosixPath(str(self)).name))

        with self.address.naming_faults(self):
            system, path = self._location()
            for pause in (*_PAUSES, None) if self.address.is_web else (None,):
                try:
                    copy.truncate(copy.seek(0))
                    return system.get_file(path, copy, callback=Callback(hooks={"tell": tell}))
                except Exception as error:
                    if pause is None or not _may_pass(error):
                        raise
                    time.sleep(pause)
        return None

    def _location(self) -> tuple[Any, str]:
        system, root = self.address.location
        return system, f"{root.rstrip('/')}/{self.inner}" if self.inner else root


def _may_pass(error: Exception) -> bool:
    """Whether the server was busy, or the connection failed."""
    from aiohttp import ClientConnectionError, ClientPayloadError

    status = getattr(error, "status", 0)
    return status == 429 or status >= 500 or isinstance(error, ClientConnectionError | ClientPayloadError)


def is_address(name: object) -> bool:
    """Whether `name` is an `Address`, or a string that starts as one does."""
    return isinstance(name, Address) or (isinstance(name, str) and re.match(_SCHEME, name) is not None)


def path_or_address(name: str | os.PathLike[str]) -> Path | Address:
    """The address or the path that `name` stands for. `file://` is a path."""
    if isinstance(name, Address):
        return name
    if not is_address(name):
        return Path(name)
    from urllib.request import url2pathname

    address = Address(str(name))
    return Path(url2pathname(urlsplit(address.url).path)) if address.url.startswith("file:") else address


def without_secrets(message: str) -> str:
    """`message`, without the user, password and query of any address in it."""
    message = re.sub(r"\b(https?|s3|hf|gs):/(?!/)", r"\1://", message)  # as `Path` spells one
    return re.sub(rf"{_SCHEME}\S*[^\s'\".,:;)]", lambda found: str(Address(found[0])), message)


@contextmanager
def local_copy(
    name: str | os.PathLike[str], wanted: Callable[[str], object] = bool, report: Report = silent
) -> Iterator[Path]:
    """A path as it is, or a temporary copy of what lies at an address. Errors then name the address.

    Args:
        name: A path or an address.
        wanted: Whether to copy a file of a folder, by its path there.
        report: Is told the progress.
    """
    if isinstance(where := path_or_address(name), Path):
        yield where
        return
    files = [file for file in where.files() if not file.inner or wanted(file.inner)]
    with _copied(where, files, report) as path:
        yield path


@contextmanager
def _copied(address: Address, files: list[RemoteFile], report: Report) -> Iterator[Path]:
    """The temporary path that stands for `address`, with copies of those of its `files`."""
    # Windows cannot delete a file that is still mapped.
    with tempfile.TemporaryDirectory(prefix="firth-", ignore_cleanup_errors=True) as folder:
        root = Path(folder, re.sub(r"[^\w.-]|^\.|^$", "_", address.name[-50:]))
        if not files:
            root.mkdir()
        for file in files:
            if not (target := root / file.inner).resolve().is_relative_to(root.resolve()):
                raise ValueError(f"{file} has a name that leads out of its folder")
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                file.download(copy, report)
        try:
            yield root
        except ValueError as error:
            error.args = tuple(_renamed(part, root, address) for part in error.args)
            raise
        except OSError as error:
            if error.filename:
                error.filename = _renamed(error.filename, root, address)
            raise


def _renamed(text: Any, root: Path, address: Address) -> Any:
    return text.replace(str(root), str(address)) if isinstance(text, str) else text
