"""Takes `template`, `typename` or `this->` out of C++ source, where it tells the compiler what a name is."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measuring import sources

IGNORED = [
    rb"/\*.*?\*/",
    rb"//(?:\\\r?\n|[^\n])*",
    # A directive, with its continuations and comments. Keywords in a #define stay.
    rb"^[ \t]*#(?:/\*.*?\*/|\\\r?\n|[^\n])*",
]
TOKENS = [
    rb'R"(?P<delimiter>\w*)\(.*?\)(?P=delimiter)"',
    rb'"(?:[^"\\\n]|\\.)*"',
    rb"'(?:[^'\\\n]|\\.)*'",
    rb"this->|::|->",
    rb"\d[\w']*",
    rb"\w+",
    rb"\S",
]
LEXER = re.compile(b"(?P<ignored>%b)|%b" % (b"|".join(IGNORED), b"|".join(TOKENS)), re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Keyword:
    spelling: bytes
    codemod: str
    # From the token before and the two after: whether this use is one that a codemod should put back.
    disambiguates: Callable[[bytes, bytes, bytes], bool]


KEYWORDS = {
    "template": Keyword(
        b"template",
        "template-keyword",
        lambda before, _, second: second == b"<" and before.endswith((b".", b"->", b"::")),
    ),
    "typename": Keyword(
        b"typename",
        "typename-keyword",
        lambda _, first, second: b"::" in (first, second) or second == b"<",
    ),
    "this": Keyword(
        b"this->",
        "dependent-base",
        lambda _, first, __: (
            first.decode("latin-1").isidentifier() and first not in (b"operator", b"template")
        ),
    ),
}


@dataclass(frozen=True)
class Stripped:
    text: bytes
    # Of all the other tokens.
    fingerprint: int
    # For each keyword that was removed, how many other tokens precede it.
    sites: frozenset[int]


def strip(keyword: Keyword, text: bytes) -> Stripped:
    matches = [match for match in LEXER.finditer(text) if match.lastgroup != "ignored"]
    tokens = [match.group() for match in matches]
    padded = [b"", *tokens, b"", b""]
    removed = [
        at
        for at, token in enumerate(tokens)
        if token == keyword.spelling and keyword.disambiguates(padded[at], padded[at + 2], padded[at + 3])
    ]
    result = bytearray(text)
    for at in reversed(removed):
        start, end = matches[at].span()
        del result[start : end + (text[end : end + 1] == b" ")]
        del tokens[at]
    sites = frozenset(at - earlier for earlier, at in enumerate(removed))
    return Stripped(bytes(result), hash(tuple(tokens)), sites)


def strip_tree(keyword: Keyword, tree: Path) -> dict[Path, Stripped]:
    """Rewrites the tree in place."""
    files = {name: strip(keyword, (tree / name).read_bytes()) for name in sources(tree)}
    for name, stripped in files.items():
        if stripped.sites:
            (tree / name).write_bytes(stripped.text)
    return files
