"""The formats of names. Each rule returns its objections, or nothing for a good name."""

import re
from collections.abc import Callable

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NAME_PART = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]"
_ENDS = "and must start and end with an alphanumeric character"


def _format(pattern: str, longest: int, rule: str, *examples: str) -> Callable[[str], list[str]]:
    matches = re.compile(pattern).fullmatch
    shown = " or ".join(f"'{example}', " for example in examples)
    explanation = f"{rule} (e.g. {shown}regex used for validation is '{pattern}')"

    def objections(text: str) -> list[str]:
        found = [f"must be no more than {longest} characters"] if len(text) > longest else []
        return found if matches(text) else [*found, explanation]

    return objections


dns_subdomain = _format(
    rf"{_LABEL}(\.{_LABEL})*",
    253,
    "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, "
    f"'-' or '.', {_ENDS}",
    "example.com",
)
_dns_label = _format(
    _LABEL,
    63,
    "a lowercase RFC 1123 label must consist of lower case alphanumeric characters "
    f"or '-', {_ENDS}",
    "my-name",
    "123-abc",
)
label_value = _format(
    f"({_NAME_PART})?",
    63,
    "a valid label must be an empty string or consist of alphanumeric characters, "
    f"'-', '_' or '.', {_ENDS}",
    "MyValue",
    "my_value",
    "12345",
)
_name_part = _format(
    _NAME_PART,
    63,
    f"must consist of alphanumeric characters, '-', '_' or '.', {_ENDS}",
    "MyName",
    "my.name",
    "123-abc",
)
config_key = _format(
    "[-._a-zA-Z0-9]+",
    253,
    "a valid config key must consist of alphanumeric characters, '-', '_' or '.'",
    "key.name",
    "KEY_NAME",
    "key-name",
)


def dns_label(text: str) -> list[str]:
    found = _dns_label(text)
    if "." in text and not dns_subdomain(text):
        found[-1] = "must not contain dots"
    return found


def qualified_name(text: str) -> list[str]:
    """A label's or annotation's key: a name, with an optional DNS prefix and slash."""
    *prefixes, name = text.split("/")
    if len(prefixes) > 1:
        return [
            f"a qualified name {_name_part('')[0]} with an optional DNS subdomain prefix and '/' "
            "(e.g. 'example.com/MyName')"
        ]
    found = []
    for prefix in prefixes:
        reasons = dns_subdomain(prefix) if prefix else ["must be non-empty"]
        found += [f"prefix part {why}" for why in reasons]
    if not name:
        found.append("name part must be non-empty")
    return found + [f"name part {why}" for why in _name_part(name)]


def path_segment(text: str) -> list[str]:
    if text in (".", ".."):
        return [f"may not be '{text}'"]
    return [f"may not contain '{character}'" for character in "/%" if character in text]
