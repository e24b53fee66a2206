"""Where words start and stop, as patterns that match the tokens and skip the rest.

Version 1 is Unicode's word boundaries (UAX 29). Version 2 adds codes, names such as C++ and emoji, and parts
lists of numbers. No rule looks at letter case or past white space, so readers may split at white space first.
"""

import re
from functools import cache

import regex

# No token holds these marks, and no rule looks at them.
SEPARATORS = "()!?“”«»"
# The same goes for these, when white space follows.
CLOSING_MARKS = '"-,.:;'

_ATTACHED = r"\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}"  # WB4: these belong to the character before them
_MARKS = rf"[{_ATTACHED}]*+"
_HEBREW = r"\p{WB=Hebrew_Letter}"
_LETTER = rf"\p{{WB=ALetter}}{_HEBREW}"
_DIGIT = r"\p{WB=Numeric}"
_MIDDLE = r"\p{WB=MidNumLet}'"
_UNSPACED = r"\p{Line_Break=Complex_Context}"  # Thai, Lao, Khmer, Burmese: the standard leaves these open
_MOST_PARTS = 1000  # of one word. The matcher takes hundreds of bytes for each


def _run(characters: str) -> str:
    return rf"[{characters}][{characters}{_ATTACHED}]*+"


def _digits(separators: str) -> str:
    return _run(_DIGIT) + rf"(?:[{_MIDDLE}{separators}]{_MARKS}(?={_DIGIT}))?"  # WB11, WB12: 3.14


_LETTERS = (
    _run(_LETTER) + rf"(?:[{_MIDDLE}\p{{WB=MidLetter}}]{_MARKS}(?=[{_LETTER}])"  # WB6, WB7: don't
    rf'|"(?<={_HEBREW}[{_ATTACHED}]*"){_MARKS}(?={_HEBREW}))?'  # WB7b, WB7c
)
_KATAKANA = _run(r"\p{WB=Katakana}")  # WB13
_UNDERSCORES = _run(r"\p{WB=ExtendNumLet}")  # WB13a, WB13b: new_york
_GERESH = rf"'(?<={_HEBREW}[{_ATTACHED}]*'){_MARKS}"  # WB7a


def _word(digits: str) -> str:
    part = rf"(?:(?:{_LETTERS}|{digits}){{1,{_MOST_PARTS}}}+|{_KATAKANA})"
    rest = rf"(?:{_UNDERSCORES}{part}?){{0,{_MOST_PARTS}}}+"
    return rf"(?:{_UNDERSCORES}(*SKIP))?{part}{rest}(?:{_GERESH})?"


# These two only save time: many plain words in one match, and a mark that starts no token.
_PLAIN_WORDS = r"[\p{WB=ALetter} \n]+(?<=[ \n])|\p{WB=ALetter}++'\p{WB=ALetter}++[ \n]"
_STRAY_MARKS = r"[\"',\-/:;]++(*SKIP)(*FAIL)"
_IDEOGRAPH_OR_RUN = rf"(?=\p{{WB=Other}})(?=[\p{{L}}\p{{N}}])(?:{_run(_UNSPACED)}|.{_MARKS})"

# The rest is version 2's.

_ALPHANUMERIC = rf"[{_LETTER}{_DIGIT}]"

# A comma or semicolon between digits parts a list, such as 1001,1002, unless the whole reads as one number.
_NUMBER_WITH_COMMAS = (
    r"(?=\d)(?<!\d[,;.]?)(?:"
    r"\d{1,3}(?:,\d{3}){1,5}"  # 1,000,000
    r"|\d{1,2}(?:,\d\d){1,4},\d{3}"  # 10,00,000
    r"|\d{1,3}(?:[.\u202f]\d{3}){0,5},\d+"  # 1.000,125
    r"|\d+,\d{1,2}"  # 1000,50
    r")(?![,;]?\d)(?:\.(?=\d))?"
)
_DIGITS = _NUMBER_WITH_COMMAS + _MARKS + "|" + _digits(r"[\p{WB=MidNum}--[,;]]")

# COVID-19 and SKU-7/A: up to 8 parts, with a letter and a digit among them, and not within a path or a URL.
_CODE_PART = rf"{_ALPHANUMERIC}(?:[{_LETTER}{_DIGIT}{_ATTACHED}_]|\.(?=\d)){{0,63}}+"
_CODE_CHARACTERS = rf"(?:[{_LETTER}{_DIGIT}{_ATTACHED}_]|[-/](?={_ALPHANUMERIC})|\.(?=\d)){{0,512}}?"
_CODE = (
    rf"(?=[{_LETTER}{_DIGIT}{_ATTACHED}_.]{{1,64}}+[-/])(?<!/|[{_LETTER}{_DIGIT}{_ATTACHED}]-)"
    rf"(?={_CODE_CHARACTERS}{_DIGIT})(?={_CODE_CHARACTERS}[{_LETTER}])"
    rf"{_CODE_PART}(?:[-/]{_CODE_PART}){{1,7}}+(?![-/]?{_ALPHANUMERIC})"
    rf"(?:'{_run(_LETTER)})?"  # B-52's
)

# A hyphen with only letters around it, up to the white space on each side, is in no code.
_PLAIN_HYPHEN = regex.compile(
    r"-(?<=(?:^|[ \n])[\p{WB=ALetter}'\"\-]{1,64})(?=[\p{WB=ALetter}'\-]{0,64}+[ \n])"
)

# C++, Na+, F# and .NET, but neither a+b nor page#top.
_NAME_WITH_SIGNS = (
    rf"[{_LETTER}][{_LETTER}{_DIGIT}{_ATTACHED}]{{0,63}}+(?:\+\+(?![{_LETTER}+])|\+(?![{_LETTER}{_DIGIT}+=]))"
    rf"|[A-Za-z][#♯](?![{_LETTER}#\ufe0f\u20e3])"
    rf"|(?<![.{_DIGIT}])\.[Nn][Ee][Tt](?![{_LETTER}{_DIGIT}{_ATTACHED}_])"
)

# Unicode's emoji sequences (UTS 51): a keycap, a flag, or pictures with their skin tones and joiners.
_PICTURE = r"[\p{Extended_Pictographic}--[©®™\p{WB=ALetter}]]"
_EMOJI = (
    r"[0-9#*]\ufe0f?\u20e3|\p{WB=Regional_Indicator}{2}"
    rf"|{_PICTURE}\p{{WB=Extend}}*+(?:\u200d{_PICTURE}\p{{WB=Extend}}*+){{0,7}}+"
)
_FROM_FIRST_EMOJI = re.compile("[\u203c-\U0010ffff]")  # most alphabets lie below, and need no search
TEXT_STYLE = rf"[{_PICTURE}&&\p{{Emoji}}--\p{{Emoji_Presentation}}]"  # plain without a selector
KEYCAP = r"(?<=[0-9#*])(?=\u20e3)"  # where a keycap's selector goes
_NEEDS_EMOJI_STYLE = regex.compile(rf"(?V1){TEXT_STYLE}(?!\p{{Emoji_Modifier}})|{KEYCAP}")

APOSTROPHES, HYPHENS = "’‘ʼ´＇", "\u2010\u2011"
# French sets a narrow space around punctuation. Within a number, or before a Mongolian suffix, it joins.
NARROW_SPACE = regex.compile(r"\u202f(?!\p{Mongolian})(?:(?!\d)|(?<!\d.))")

# The last character that no token can run into or depend on, so that text may be cut in front of it.
LAST_BREAK = regex.compile(
    rf"(?V1r)[\p{{WB=Other}}\p{{WB=WSegSpace}}--[{_UNSPACED}{_PICTURE}\-/+#♯*=´{HYPHENS}]]"
    rf"|[,;](?=[^{_DIGIT}{_ATTACHED}])"
    r"|(?<=(?:[,;]\d{1,64}){8})[,;](?=(?:\d{1,64}[,;]){8})"  # within a list too long to be a number
)


def token_pattern(version: int) -> str:
    """What one token is by that `version` of the rules, in a text with plain punctuation."""
    if version == 1:
        tokens = [_word(_digits(r"\p{WB=MidNum}"))]
    else:
        tokens = [_EMOJI, _CODE, _NAME_WITH_SIGNS, _word(_DIGITS)]
    return "|".join([_IDEOGRAPH_OR_RUN, *tokens])


@cache
def _pattern(version: int) -> regex.Pattern[str]:
    return regex.compile("|".join([_PLAIN_WORDS, _STRAY_MARKS, token_pattern(version)]), regex.V1)


def keep_words(text: str, version: int) -> str:
    """The tokens of `text` by that `version` of the rules, with its line feeds and spaces between them."""
    # Blanking these first changes no token, and makes the runs of plain words far longer.
    for mark in SEPARATORS:
        text = text.replace(mark, " ")
    for mark in CLOSING_MARKS:
        text = text.replace(mark + "\n", "\n")
    text = text.replace("-", " ") if version == 1 else _PLAIN_HYPHEN.sub(" ", _plain_punctuation(text))
    return " ".join(_pattern(version).findall(text, concurrent=False))


def _plain_punctuation(text: str) -> str:
    """The text with ASCII's apostrophe, hyphen and space in place of their typographic forms."""
    if text.isascii():
        return text
    for apostrophe in APOSTROPHES:
        text = text.replace(apostrophe, "'")
    for hyphen in HYPHENS:
        text = text.replace(hyphen, "-")
    return NARROW_SPACE.sub(" ", text) if "\u202f" in text else text


def qualify_emoji(text: str) -> str:
    """The text with each emoji fully qualified, whichever variation selectors it was typed with."""
    if not _FROM_FIRST_EMOJI.search(text):
        return text
    return _NEEDS_EMOJI_STYLE.sub("\\g<0>\ufe0f", text.replace("\ufe0e", "").replace("\ufe0f", ""))
