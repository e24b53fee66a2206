"""Files of other programs: what to call them in an error, and the suffixes that promise one."""

import re

from firth import filetypes
from firth.formats import lines
from firth.formats.streams import Source

# A file with such a name is expected to be something else, so it is never silently made a firth file.
SUFFIX = re.compile(
    r"\.(bin|ftz|glove|magnitude|fifu"  # word vectors
    r"|csv|tab|jsonl?|ndjson|xml|ya?ml|xlsx?|ods"  # tables as text, and spreadsheets
    r"|arrow|feather|ipc|pq|orc|avro|lance|db|sqlite3?|duckdb"  # other tables
    r"|h5|hdf5?|nc|zarr|mat|rds|rdata|pkl|pickle|joblib|msgpack"  # arrays and objects
    r"|pth?|onnx|gguf|pb|keras|tflite|faiss|index|ann|annoy|hnsw|usearch"  # networks and indexes
    r"|zip|tar|tgz|7z|rar|lz4|html?|md|pdf|png|jpe?g|svg)"  # archives and documents
)


def describe(source: Source) -> str:
    """What a file that holds no vectors is, in words that follow "this is"."""
    if name := filetypes.well_known(source.head):
        return name
    if source.head.startswith(filetypes.WIDE_MARKS):
        return "text in UTF-16 or UTF-32, which must first be saved as UTF-8"
    if filetypes.is_binary(source.head):
        return "binary data with no header that tells its format"
    sample = lines.first_lines(source, 0)
    if any(all(map(lines.is_number, re.findall(rb"[^\s,;]+", line))) for line in sample[1:2] or sample):
        return "a table of numbers with no column of keys"
    start = source.head[:32].decode(errors="replace")
    return f"text that starts {start!r}, not keys with numbers (to get vectors, train on it)"
