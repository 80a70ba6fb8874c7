"""Limits on the shape of a spec or profile. docs/spec.md states them.

They are tested before the TOML parser runs, because its time and memory grow with the square of a
key's parts, and it recurses into brackets.
"""

import re

LARGEST_FILE = 1 << 20
MOST_KEY_PARTS = 16
DEEPEST_BRACKETS = 16
LONGEST_WORD = 100
MOST_ITEMS = 10_000

# No alternative can fail once it has begun, so one pass is enough for any text.
_TOKEN = re.compile(
    r"""
      (?P<comment> \#[^\n]* )
    | (?P<string>  "{3} (?: [^"\\] | \\. | "(?!"") )*+ "{0,5}
                 | '{3} (?: [^'] | '(?!'') )*+ '{0,5}
                 | " (?: [^"\\\n] | \\. )*+ "?
                 | ' [^'\n]* '? )
    | (?P<word>    [\w+:-]+ )
    | \n\s* | \S
    """,
    re.VERBOSE | re.DOTALL,
)


def excess_in(text: str) -> str | None:
    """The first limit that this TOML passes, with its line. None if it keeps all."""
    parts, depth, items = 1, 0, 0
    for token in _TOKEN.finditer(text):
        kind, mark = token.lastgroup, token[0]
        if kind is None:
            parts = parts + 1 if mark == "." else 1
            depth += (mark in ("[", "{")) - (mark in ("]", "}"))
        items += kind in ("word", "string") or mark in ("[", "{")
        if parts > MOST_KEY_PARTS:
            problem = f"a key has more than {MOST_KEY_PARTS} dotted parts"
        elif depth > DEEPEST_BRACKETS:
            problem = f"brackets nest more than {DEEPEST_BRACKETS} deep"
        elif kind == "word" and len(mark) > LONGEST_WORD:
            problem = f"a number or bare word has more than {LONGEST_WORD} characters"
        elif items > MOST_ITEMS:
            problem = f"there are more than {MOST_ITEMS:,} keys and values"
        else:
            continue
        return f"{problem} (at line {line_of(text, token.start())})"
    return None


def line_of(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def first_outside_comments(text: str, character: str) -> int | None:
    if character not in text:
        return None
    tokens = (token for token in _TOKEN.finditer(text) if token.lastgroup != "comment")
    return next((token.start() for token in tokens if character in token[0]), None)
