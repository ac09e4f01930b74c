"""Keeps text from a cluster or a user from steering a terminal, a pipeline or a parser."""

import re

URL = re.compile(r"https?://[\w.:-]+(?:/[\w./~%#?=&+-]*[\w/=])?", re.ASCII)
"""Only such a URL becomes a link. It has nothing that could end an attribute or a bracket."""
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
# GitHub's runner obeys `::name::` after any indentation, and `##[name]` anywhere in a line.
# Azure Pipelines obeys `##vso[name]`.
_COMMAND = re.compile(r"(?:^|(?<=\r))[^\S\r\n]*+:(?=:)|##(?:vso)?(?=\[)", re.MULTILINE)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def printable(text: str) -> str:
    """Spell out what would steer a terminal or break XML."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """As `printable`, and spells out line breaks too."""
    return printable(text).replace("\n", r"\n")


def one_paragraph(text: str) -> str:
    """As `printable`, and indents each further line, so that none passes for podproof's own."""
    return re.sub(r"\n(?=\S)", "\n  ", printable(text))


def without_commands(text: str) -> str:
    """Puts a backslash into whatever a pipeline's runner would take for a command."""
    return _COMMAND.sub(r"\g<0>\\", text)
