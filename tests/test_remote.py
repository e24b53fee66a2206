"""Addresses, against servers on the loopback: one for the web and for a hub, and moto for S3."""

import json
import pickle
import shutil
import tempfile
import threading
import traceback
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth import remote
from firth.remote import Address
from firth.settings import TextSettings
from firth.training.cluster.shards import divide, local_files, shard_names

TEXT = "the king rules the land\nthe queen rules the city\n" * 20
QUICK = {"dim": 4, "epochs": 1, "min_count": 1, "threads": 1}


class Handler(SimpleHTTPRequestHandler):
    """A folder, as a web server gives it and as the hub's repository `me/words`."""

    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"]))
        path = unquote(urlsplit(self.path).path)
        if mishap := self.server.mishaps and self.server.mishaps.pop():
            return self.answer(b"the ki", size=999) if mishap == "cut" else self.send_error(mishap)
        if path.startswith("/api/"):
            return self.answer(json.dumps(self.listing(path)).encode())
        if not (file := Path(self.directory + path.removeprefix("/me/words/resolve/main"))).is_file():
            return self.send_error(404)
        first, last = (self.headers["Range"] or f"bytes=0-{1 << 40}").removeprefix("bytes=").split("-")
        return self.answer(
            file.read_bytes()[int(first) : int(last) + 1], 206 if self.headers["Range"] else 200
        )

    def listing(self, path):
        if "/tree/main" not in path:
            return {"id": "me/words"}
        root = Path(self.directory)
        found = (root / path.partition("/tree/main")[2].strip("/")).glob(
            "**/*" if "recursive=true" in self.path.lower() else "*"
        )
        kinds = {True: "file", False: "directory"}
        return [
            {
                "type": kinds[f.is_file()],
                "path": str(f.relative_to(root)),
                "size": f.stat().st_size,
                "oid": "0",
            }
            for f in found
        ]

    def answer(self, content, status=200, size=None):
        self.send_response(status)
        self.send_header("Content-Length", size or len(content))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    for name in ("texts/a b.txt", "texts/more/b.txt", "texts/.hidden", "texts/_SUCCESS"):
        (root / name).parent.mkdir(exist_ok=True, parents=True)
        (root / name).write_text(TEXT)
    (root / "pairs.tsv").write_text("king\tqueen\t9\nking\tland\t2\ncity\tland\t5\n")
    (root / "edges.txt").write_text("a b\nb c\nc a\n")
    (root / "kept.txt").write_text("king\n")
    (root / "log.csv").write_text("user,item,time\n" + "".join(f"{n % 3},i{n % 7},{n}\n" for n in range(60)))
    (root / "words.zip").write_bytes(b"PK\3\4 and no more")
    model = firth.train(root / "texts", **QUICK)
    model.save(root / "model.firth")
    (root / "spark").mkdir()
    for name in ("words.vec.gz", "words.npy", "spark/part-0.parquet"):
        model.vectors.save(root / name)
    model.vectors.save(root / "static", "model2vec")
    (root / "static/model.onnx").write_text("large")
    shutil.make_archive(root / "packed", "zip", root, "words.vec.gz")
    return root


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Dummy credentials, so that no library looks for real ones."""
    nowhere = tmp_path_factory.mktemp("nowhere")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "HF_TOKEN"):
            patch.setenv(name, "dummy")
        for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "NETRC", "HF_HOME"):
            patch.setenv(name, str(nowhere / name))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("no_proxy", "127.0.0.1")
        yield patch


@pytest.fixture(scope="module")
def server(folder, environment):
    pytest.importorskip("aiohttp")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.seen, server.mishaps, server.host = [], [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def web(server):
    return f"http://{server.host}"


@pytest.fixture(scope="module")
def hub(web, environment):
    constants = pytest.importorskip("huggingface_hub.constants")  # which read the environment at import
    for name, value in {
        "ENDPOINT": web,
        "HUGGINGFACE_CO_URL_TEMPLATE": web + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_OFFLINE": False,
    }.items():
        environment.setattr(constants, name, value)
    return "hf://me/words"


@pytest.fixture(scope="module")
def s3(folder, environment):
    from pyarrow import fs

    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    environment.setenv("AWS_ENDPOINT_URL_S3", endpoint)
    store = fs.S3FileSystem(endpoint_override=endpoint, region="us-east-1", allow_bucket_creation=True)
    store.create_dir("bucket")
    for file in filter(Path.is_file, folder.rglob("*")):
        with store.open_output_stream(f"bucket/{file.relative_to(folder)}", compression=None) as stream:
            stream.write(file.read_bytes())
    yield "s3://bucket"
    server.stop()


@pytest.fixture(params=["web", "s3", "hub"])
def base(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["s3", "hub"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("name", ["model.firth", "words.vec.gz", "words.npy", "packed.zip/words.vec.gz"])
def test_vectors_load_as_from_the_disk_and_leave_no_copy(base, folder, name, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    found, wanted = firth.load(f"{base}/{name}"), firth.load(folder / name)
    assert found.words == wanted.words and np.array_equal(found.matrix, wanted.matrix)
    assert list(tmp_path.iterdir()) == []


def test_a_model_loads_and_trains_on(base):
    assert firth.Model.load(f"{base}/model.firth").settings.dim == 4
    assert "king" in firth.train(f"{base}/texts/a b.txt", start=f"{base}/model.firth", epochs=1).vectors


@pytest.mark.parametrize("ending", ["", "/"])
def test_folders_are_read_as_on_the_disk(store, folder, ending):
    assert firth.read_corpus(f"{store}/texts{ending}").tokens == firth.read_corpus(folder / "texts").tokens
    assert firth.load(f"{store}/spark{ending}").words == firth.load(folder / "spark").words


def test_of_a_repository_only_the_static_model_is_fetched(server, hub, folder):
    assert firth.load(f"{hub}/static").words == firth.load(folder / "static").words
    assert not any("onnx" in path for path, _ in server.seen)


def test_a_log_is_read(base):
    corpus = firth.read_corpus(f"{base}/log.csv", column="item", group="user", order="time")
    assert (len(corpus.words), corpus.sentences) == (7, 3)


def test_a_cluster_cuts_a_file_where_it_lies(base):
    shares = pickle.loads(pickle.dumps(divide(shard_names(f"{base}/texts/more/b.txt"), 2, TextSettings())))
    pieces = []
    for share in shares:
        with local_files(share) as (file,):
            pieces.append(file.path.read_text())
    assert len(pieces) == 2 and "".join(pieces) == TEXT


def test_errors_name_the_address(base):
    with pytest.raises(FileNotFoundError, match=f"{base}/gone"):
        firth.load(f"{base}/gone")
    with pytest.raises(ValueError, match=f"^{base}/texts/more/b.txt: this is text"):
        firth.load(f"{base}/texts/more/b.txt")


@pytest.mark.parametrize(
    "command",
    [
        "info <model.firth>",
        "similar <model.firth> king",
        "index <model.firth>",
        "train <edges.txt> --graph -o out.firth --dim 4 --epochs 1",
        "train <log.csv> --column item --group user -o out.firth --dim 4 --epochs 1",
        "convert <model.firth> out.vec",
        "embed <model.firth> <texts/more/b.txt>",
        "eval <model.firth> <words.vec.gz> <pairs.tsv> --json",
        "factorize <texts/more/b.txt> -o out.firth --dim 2",
        "train <texts/more/b.txt> --from <model.firth> --validation <texts/more/b.txt> "
        "--evaluate <pairs.tsv> --freeze-words <kept.txt> -o out.firth --epochs 1",
    ],
    ids=lambda command: command.split()[0],
)
def test_commands_send_secrets_and_neither_print_nor_store_them(server, cli, command, tmp_path, monkeypatch):
    if command.startswith("index"):
        pytest.importorskip("faiss")
    monkeypatch.chdir(tmp_path)
    result = cli(
        *command.replace("<", f"http://me:SECRET@{server.host}/").replace(">", "?s=%2FSECRET").split()
    )
    assert result.status == 0, result.err
    assert server.seen[-1][0].endswith("?s=%2FSECRET") and server.seen[-1][1] == "Basic bWU6U0VDUkVU"
    assert "SECRET" not in result.out + result.err
    assert not any(b"SECRET" in file.read_bytes() for file in tmp_path.iterdir())


@pytest.mark.parametrize("use", [firth.load, firth.Model.load, firth.read_corpus])
@pytest.mark.parametrize("password", ["SECRET", "a/SECRET", "a SECRET"])
@pytest.mark.parametrize(("name", "mishaps"), [("gone", []), ("model.firth", [403]), ("words.zip", [])])
def test_no_traceback_shows_a_secret(server, use, password, name, mishaps):
    server.mishaps[:] = mishaps
    address = f"http://me:{password}@{server.host}/{name}?token={password}"
    with pytest.raises((OSError, ValueError)) as caught:
        use(address)
    server.mishaps.clear()
    assert "SECRET" not in "".join(traceback.format_exception(caught.value))


def test_a_stray_argument_is_shown_without_its_secret(web, cli):
    assert "SECRET" not in cli("info", "a", f"{web}/b?token=SECRET").error
    assert "SECRET" not in cli("embed", "a", "-", "-o", f"{web}/b?token=SECRET").error


def test_a_store_takes_credentials_in_the_address_and_never_shows_them(s3):
    address = s3.replace("://", "://dummy:a%2FSECRET@")
    assert firth.read_corpus(f"{address}/texts?region=us-east-1").tokens
    for ending in ("/gone", "/texts?token=SECRET", "/a\\b"):
        with pytest.raises(OSError, match=s3) as caught:
            firth.load(address + ending)
        assert "SECRET" not in str(caught.value)


@given(st.text("ab:@/?#% ", max_size=6), st.sampled_from(["https://", "s3://"]))
def test_any_password_is_hidden(password, scheme):
    assert str(Address(f"{scheme}me:x{password}@host/a.txt?key=1")) == f"{scheme}host/a.txt"


@pytest.mark.parametrize("url", ["hf://me/words@v2/a.txt", "https://host:8080/a@b", "https://[::1]:80/a@b"])
def test_an_address_without_secrets_is_shown_whole(url):
    assert str(Address(url)) == url


def test_a_busy_server_or_a_cut_connection_is_tried_again(server, web, monkeypatch):
    monkeypatch.setattr(remote, "_PAUSES", (0, 0))
    server.mishaps[:] = [503, "cut"]
    assert firth.read_corpus(f"{web}/texts/more/b.txt").tokens == len(TEXT.split())
    server.mishaps[:] = ["cut"] * 3
    with pytest.raises(OSError, match="cannot read"):
        firth.read_corpus(f"{web}/texts/more/b.txt")


def test_an_address_among_texts_or_as_an_output_is_not_visited(server, web, folder):
    server.seen.clear()
    address, vectors = f"{web}/texts/more/b.txt", firth.load(folder / "model.firth")
    assert "http" in firth.read_corpus([address, "a text"], min_count=1).words
    vectors.embed(address, empty="zero")
    with pytest.raises(ValueError, match="all addresses"):
        firth.read_corpus([address, address])
    with pytest.raises(ValueError, match="does not write to http://"):
        vectors.save(f"{web}/out.firth")
    assert server.seen == []
    assert firth.read_corpus([Address(address)] * 2).tokens == 2 * len(TEXT.split())
