"""Damage files of every kind, and use those that still load: python tests/fuzz/run.py FIRST CASES [NAMES]

A case must succeed or raise an error of firth's own, within the caps. Its number repeats it.
NAMES is a regular expression that chooses among the files.
"""

import collections
import contextlib
import dis
import faulthandler
import gzip
import io
import json
import os
import re
import shutil
import sys
import tempfile
import traceback
import warnings
import zipfile
from functools import partial
from pathlib import Path
from random import Random

import damage
import gensim.models as theirs
import numpy as np
import pandas as pd
import psutil
import tokenizers
from gensim.test.utils import datapath
from safetensors.numpy import save_file

import firth
from firth import formats, machine
from firth.cli.info import info
from firth.gensim import models
from firth.training import Model

MEMORY, SECONDS = 1 << 30, 30
TEXT = [line.split() for line in ["new york is big", "café of new york", "the café is new"] * 6]
MORE = [*TEXT, ["a", "new", "word"]]
ONCE = {"min_count": 1, "epochs": 1, "threads": 1}
KINDS = {
    "plain": {},
    "tree": {"objective": "hierarchical", "architecture": "cbow"},
    "subwords": {"objective": "hierarchical+negative", "subwords": (2, 3), "buckets": 40},
    "softmax": {"objective": "softmax"},
    "phrases": {"phrases": True, "phrase_threshold": 0.1, "phrase_connectors": ["of"]},
}

OLD_SAVES = {  # among the files that Gensim installs
    "gensim-0.Word2Vec": "old_w2v_models/w2v_0.12.0.mdl",
    "gensim-3.Word2Vec": "old_w2v_models/w2v_3.4.0.mdl",
    "gensim-3.FastText": "compatible-hash-true.model",
    "gensim-3.Phrases": "phrases-3.6.0.model",
    "gensim-3.FrozenPhrases": "phraser-3.6.0.model",
}


class Stop(Exception):
    pass


def stop_in_third(record, _):
    if record.epoch == 3:
        raise Stop


def run_of(kind):
    return {**ONCE, **KINDS[kind], "dim": 4, "epochs": 3, "validation": TEXT, "patience": 9}


def indexable():
    """Just large enough for searches to go through an index."""
    return firth.Vectors(range(2000), np.random.default_rng(0).normal(size=(2000, 5)))


def make_originals():
    """Sound files in the working folder. For each: the one to damage, the ways, and the one to open."""
    native = [damage.header, *[damage.record, damage.tensor] * 3]
    for kind in KINDS:
        model = firth.train(TEXT, dim=4, **ONCE, **KINDS[kind])
        model.save(f"{kind}.firth")
        yield f"{kind}.firth", native, None
        model.save(f"{kind}.bin", "fasttext")
        yield f"{kind}.bin", [damage.integer] * 3, None
        try:
            firth.train(TEXT, output=kind, checkpoint_every=0, callback=stop_in_third, **run_of(kind))
        except Stop:
            yield f"{kind}.checkpoint", native, None
    ways = {"numpy": damage.npz, "parquet": damage.column, "firth": damage.tensor}
    for format in ("word2vec-text", "word2vec-binary", "glove", *ways):
        model.vectors.save(format, format)
        yield format, [ways.get(format, damage.decimal)], None
    rows = Path("glove").read_text("utf-8")
    Path("commas").write_text('"",0,1,2,3\n' + rows.replace(" ", ","), "utf-8")
    Path("spaces").write_text('"V1" "V2" "V3" "V4"\n' + rows, "utf-8")
    yield from ((name, [damage.decimal, damage.cell], None) for name in ("commas", "spaces"))
    with zipfile.ZipFile("archive", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README", "Vectors of 2019")
        archive.write("word2vec-binary")
    yield "archive", [damage.integer], None
    Path("spaces.edges").write_text("# roads\n1 2 0.5\n2 3 {'weight': 2}\n3 1 1\n4\n", "utf-8")
    Path("commas.edges").write_text('Roads\nfrom,to,weight\n"new york",is,2\nis,café,1e-3\n', "utf-8")
    yield from ((name, [damage.decimal, damage.cell], None) for name in ("spaces.edges", "commas.edges"))
    Path("spark").mkdir()
    for number in range(2):
        model.vectors.save(f"spark/part-{number}.parquet")
    yield "spark/part-1.parquet", [damage.column], "spark"
    yield from make_static_models(model.vectors)
    model.vectors.save("pair.npy")
    yield "pair.npy", [damage.npy], None
    firth.load("subwords.firth").save("halves", dtype="float16")
    yield "halves", native, None
    firth.load("subwords.firth").save("int8", dtype="int8")
    yield "int8", native, None
    indexable().indexed(recall=0.5).search_index.save("index")
    yield "index", [damage.header, *[damage.index] * 6], None
    yield from make_logs()
    tiny = {"vector_size": 4, "min_count": 1, "workers": 1}
    for library, name, ways in (theirs, "gensim", [damage.attribute] * 4), (models, "ours", native):
        fasttext, phrases = library.FastText(TEXT, bucket=9, **tiny), library.Phrases(TEXT, 1, 0.1)
        for made in library.Word2Vec(TEXT, hs=1, **tiny), fasttext, fasttext.wv, phrases, phrases.freeze():
            made.save(path := f"{name}.{type(made).__name__}")
            yield path, ways, None
    for path, name in OLD_SAVES.items():
        shutil.copyfile(datapath(name), path)
        yield path, [damage.integer, *[damage.attribute] * 3], None
    for path, suffix in ("parts", "npy"), ("parts.gz", "npz"):
        theirs.Word2Vec(TEXT, **tiny).save(path, sep_limit=0)
        yield f"{path}.wv.vectors.{suffix}", [getattr(damage, suffix)], path


def make_static_models(vectors):
    """A folder of firth's, and one with another program's tokeniser and with rows that tokens share."""
    vectors.save("static", "model2vec")
    Path("pieces").mkdir()
    words = {word: row for row, word in enumerate(["[UNK]", "new", "##er", "is"])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(words))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    tokenizer.save("pieces/tokenizer.json")
    arrays = {"embeddings": vectors.matrix[:3], "mapping": np.array([0, 1, 2, 1]), "weights": np.ones(4)}
    save_file(arrays, "pieces/model.safetensors")
    yield "static/config.json", [damage.json_value], "static"
    for folder in ("static", "pieces"):
        yield f"{folder}/model.safetensors", [damage.header, damage.tensor], folder
        yield f"{folder}/tokenizer.json", [damage.json_value] * 2, folder


def make_logs():
    rows = [(n % 3, f"2024-01-{n + 1:02}T09:00:00Z", n / 4, n % 4) for n in range(9)]
    log = pd.DataFrame(rows, columns=["user", "date", "time", "item"])
    log.to_csv("log.csv", index=False)
    log.to_json("log.jsonl", orient="records", lines=True)
    log.to_parquet("log.parquet")
    yield from ((name, [damage.decimal, damage.cell], None) for name in ("log.csv", "log.jsonl"))
    yield "log.parquet", [damage.column], None


def read_log(path, order):
    return firth.read_corpus(path, column="item", group="user", order=order, min_count=1, threads=1)


def uses(path, random):
    """What a user might do with the file, as separate attempts."""
    if path.endswith(".checkpoint"):
        kind = path.removesuffix(".checkpoint")
        yield lambda: firth.train(TEXT, output=kind, resume=True, **run_of(kind))
        return
    if path.endswith(".edges"):
        yield lambda: firth.walks(path, length=9, q=3, directed=random.random() < 0.5, threads=1)
        return
    if path == "index":
        yield lambda: indexable().indexed(path).similar(range(30), top=random.choice([None, 1500]))
    if path.startswith("log."):
        yield from (partial(read_log, path, order) for order in ("date", "time", None))
        return
    yield lambda: query(firth.load(path))
    yield lambda: convert(path, random.choice(["firth", "fasttext", "glove", "numpy", "word2vec-binary"]))
    yield lambda: describe(path)
    yield lambda: formats.require_output(path, "firth")
    yield lambda: Model.load(path).predict("is")
    yield lambda: query(firth.train(MORE, start=path, **ONCE).vectors)
    if path.startswith(("gensim", "ours.")):
        yield lambda: use_as_gensim(getattr(models, path.partition(".")[2]).load(path))


def query(vectors):
    vectors.similar(vectors.words[:2])
    vectors.lookup(["is", "newer", "New York"], missing="zero")
    vectors.embed(["New York is newer"])


def describe(path):
    with contextlib.redirect_stdout(io.StringIO()):
        info(Path(path))


def convert(path, format):
    held = formats.read(path, network=True)
    if not held.ngrams or held.ngrams.buckets < 10**5:  # fastText's format spells out every bucket
        Path("converted").unlink(missing_ok=True)
        formats.write(held, "converted", format)


def use_as_gensim(model):
    if isinstance(model, models.Word2Vec):
        model.build_vocab(MORE, update=True)
        model.train(MORE, total_examples=len(MORE), epochs=1)
    if isinstance(model, models.Word2Vec | models.KeyedVectors):
        getattr(model, "wv", model).most_similar("is")
    else:
        model[TEXT[0]]


def is_ours(error):
    """Whether firth raised it on purpose, where a library or a bad index might have."""
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    frame = last.tb_frame
    raised = dis.opname[frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    ours = frame.f_globals["__name__"].startswith("firth.")
    return raised and ours and isinstance(error, ValueError | KeyError | OSError)


def attempt(number, originals):
    """The outcome of each use of one damaged file."""
    random = Random(number)
    name, ways, opened = originals[number % len(originals)]
    sound, way = Path(name).read_bytes(), random.choice([*ways, damage.any_bytes])
    content = way(random, sound)
    if not opened and random.random() < 0.1:
        content = gzip.compress(content, mtime=0)
        content = damage.any_bytes(random, content) if random.random() < 0.5 else content
    Path(name).unlink()  # it may still be mapped
    Path(name).write_bytes(content)
    for use in uses(opened or name, random):
        try:
            use()
            yield "used"
        except Exception as error:
            if not is_ours(error):
                place = "".join(traceback.format_exception(error, limit=-4, chain=False)[1:])
                print(f"case {number}, {way.__name__} of {name}:\n{place:.1500}", file=sys.stderr)
            yield "refused" if is_ours(error) else "faults"
    Path(name).unlink(missing_ok=True)
    Path(name).write_bytes(sound)


def cap_memory():
    machine.free_memory = lambda: MEMORY // 2
    try:
        import resource
    except ImportError:
        return
    most = psutil.Process().memory_info().vms + MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (most, resource.getrlimit(resource.RLIMIT_AS)[1]))


def main(first, cases, names=""):
    warnings.simplefilter("ignore")
    os.fsync = lambda _: None  # most of the time would go to the disk
    faulthandler.enable()
    originals = [original for original in make_originals() if re.search(names, original[0])]
    outcomes = collections.Counter()
    for name, _, opened in originals:  # all that is compiled or loaded once, before the caps
        if name.startswith("log."):
            read_log(name, "date")
        elif name.endswith(".edges"):
            firth.walks(name)
        elif not name.endswith(("checkpoint", "index", "Phrases")):
            query(firth.train(MORE, start=opened or name, **ONCE).vectors)
    cap_memory()
    for number in range(int(first), int(first) + int(cases)):
        print(number, flush=True)  # the last is the one that hung or crashed
        faulthandler.dump_traceback_later(SECONDS, exit=True)
        outcomes.update(attempt(number, originals))
    print(json.dumps(outcomes))
    return bool(outcomes["faults"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        sys.exit(main(*sys.argv[1:]))
