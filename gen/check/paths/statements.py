"""Splits C and assembly into statements, each with the reason why no tracked call reaches it.

A statement here is a piece that runs whole or not at all. So the condition of an `if` is one, and
so is each operand of `&&`, `||` and `?:`. In assembly every line is one.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace

_COMMENT = r"/\*.*?\*/|//[^\n]*"
_NO_CODE = re.compile(
    rf"""{_COMMENT}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^[ \t]*\#(?:\\\n|[^\n])*""", re.S | re.M
)
_TOKEN = re.compile(r"\b(?:if|for|while|switch)\s*\(|\belse\b|&&|\|\||[(){};?:]")
_REASON = re.compile(r"/\*[\s*]*Untracked:(.*?)\*/", re.S)
_LEAVES = re.compile(r"(return( \w+)?|break|continue);")
# The last name before a parenthesis, or the one that FALCONET_PORTABLE is given.
_DEFINED = re.compile(r"_PORTABLE\([^()]*\b(\w+)\)|(\w+)\s*\([^()]*(?:\([^()]*\)[^()]*)*\)\s*\{$")
_JUMPS_OUT = re.compile(r"\b(break|return|goto)\b")
_LABEL = re.compile(r"[\w.]+:")


@dataclass(frozen=True)
class Statement:
    """`function` is the one in whose source it stands, wherever the compiler has put it."""

    file: str
    offset: int
    line: int = field(compare=False)
    text: str = field(compare=False)
    function: str = field(compare=False)
    reason: str | None = field(compare=False)
    # Whether it is the head of a loop.
    loops: bool = field(compare=False, default=False)
    # Whether every call of its function runs it.
    always: bool = field(compare=False, default=False)
    # For the head of a loop that nothing else ends, the offsets of the body. If that ran, this did.
    body: range = field(compare=False, default=range(0))

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class SourceFile:
    def __init__(self, name: str, text: str) -> None:
        self._name, self._text = name, text
        self._code = _NO_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)
        self._lines = [0, *(found.end() for found in re.finditer("\n", text))]
        self.statements = self._assembly() if name.endswith(".S") else self._c()
        self._starts = [statement.offset for statement in self.statements]

    def at(self, line: int, column: int) -> Statement | None:
        """Both count from 1. Without a column, the statement at the line's first word."""
        if not (self.statements and 0 < line <= len(self._lines)):
            return None
        start = self._lines[line - 1]
        row = self._code[start : self._code.find("\n", start)]
        place = start + (column - 1 if column else len(row) - len(row.lstrip()))
        return self.statements[max(0, bisect_right(self._starts, place) - 1)]

    def _piece(self, start: int, end: int) -> tuple[int, str, str | None]:
        """Its line, its code, and the reason that a comment before that code gives."""
        code = self._code[start:end]
        first = end - len(code.lstrip())
        stated = _REASON.search(self._text, start, first)
        reason = " ".join(re.sub(r"\n\s*\*", " ", stated[1]).split()) if stated else None
        return bisect_right(self._lines, first), " ".join(code.split()), reason or None

    def _c(self) -> list[Statement]:
        """A reason holds for one statement, and for a plain `return` or `break` that follows it."""
        statements: list[Statement] = []
        start, function, always = 0, "", False
        # For each open brace, how many statements come before it.
        blocks: list[int] = []
        # For each open parenthesis, the keyword before it, if any.
        opened: list[str] = []
        for token in _TOKEN.finditer(self._code):
            word = token[0]
            loops = not {"for", "while"}.isdisjoint(opened)
            if word.endswith("("):
                opened.append(word[:-1].strip())
                continue
            # An initialiser's braces group like parentheses.
            if word == "{" and (opened or self._code[start : token.start()].rstrip().endswith("=")):
                opened.append("")
                continue
            if (word == ")" or (word == "}" and opened)) and not (opened and opened.pop()):
                continue
            line, text, reason = self._piece(start, token.end())
            if word == "{" and not blocks and (name := _DEFINED.search(text)):
                function, always = name[1] or name[2], True
            if word == "{":
                blocks.append(len(statements))
            elif word == "}" and blocks:
                self._end_block(statements, blocks.pop(), token.end())
            if statements and statements[-1].text.endswith(";") and _LEAVES.fullmatch(text):
                reason = reason or statements[-1].reason
            always = always and not loops
            statements.append(
                Statement(self._name, start, line, text, function, reason, loops, always)
            )
            always = always and word in "{;" and not _JUMPS_OUT.search(text)
            start = token.end()
        return statements

    def _end_block(self, statements: list[Statement], brace: int, end: int) -> None:
        """Gives a loop's head its body. `brace` is the index of the statement that opens it."""
        body = range(statements[brace].offset, end)
        if _JUMPS_OUT.search(self._code, body.start, end):
            return
        head = brace
        while head and statements[head - 1].loops:
            head -= 1
        # An operand behind these may have been skipped.
        if not any(one.text.endswith(("||", "?")) for one in statements[head:brace]):
            statements[head:brace] = [replace(one, body=body) for one in statements[head:brace]]

    def _assembly(self) -> list[Statement]:
        """A reason holds up to the next label."""
        statements: list[Statement] = []
        start, function, reason = 0, "", None
        for row in re.finditer(r"\S.*\n", self._code):
            line, text, stated = self._piece(start, row.end())
            if _LABEL.fullmatch(text):
                function, reason = function if text[0] in ".0123456789" else text[:-1], None
            reason = stated or reason
            statements.append(Statement(self._name, start, line, text, function, reason))
            start = row.end()
        return statements
