"""The records of a JSON file one at a time, whether they stand in an array or one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any

_GAP = re.compile(r"[\s,]*")
_LONGEST_LITERAL = 16  # so near the end of the text at hand, an error may only mean that more must be read


def read_records(name: str, blocks: Iterator[str]) -> Iterator[dict[str, Any]]:
    """Each JSON object. Memory follows the longest of them, and not the file.

    Args:
        name: What messages call the file.
        blocks: Its text, cut anywhere.
    """
    parse = json.JSONDecoder().raw_decode
    text, place, lines_before, in_array = "", 0, 0, False

    def read_more() -> bool:
        """At least double the text that is left, so that a long record is parsed only a few times."""
        nonlocal text, place, lines_before
        more, size = [], 0
        for block in blocks:
            more.append(block)
            if (size := size + len(block)) > len(text) - place:
                break
        if size:
            lines_before += text.count("\n", 0, place)
            text, place = "".join([text[place:], *more]), 0
        return size > 0

    def refuse(problem: str) -> ValueError:
        line = lines_before + text.count("\n", 0, place) + 1
        return ValueError(
            f"{name}, line {line:,}: {problem}. JSON must hold whole objects, in an array or one on each line"
        )

    while True:
        place = _GAP.match(text, place).end()  # type: ignore[union-attr]
        if place == len(text):
            if not read_more():
                break
        elif text[place] == "{":
            try:
                record, place = parse(text, place)
            except json.JSONDecodeError as error:
                may_be_cut = error.msg.startswith("Unterminated") or error.pos > len(text) - _LONGEST_LITERAL
                if not (may_be_cut and read_more()):
                    raise refuse("this record is damaged or cut short") from None
            except (RecursionError, ValueError):
                raise refuse("this record is nested too deeply, or holds too long a number") from None
            else:
                yield record
        elif text[place] == ("]" if in_array else "["):
            place, in_array = place + 1, not in_array
        else:
            raise refuse(f"{text[place : place + 20]!r} starts no record")
    if in_array:
        raise refuse("the array is cut short")
