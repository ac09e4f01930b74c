"""The functions that Kubernetes adds to CEL, as far as definitions commonly use them."""

from collections.abc import Callable
from fractions import Fraction
from ipaddress import ip_address, ip_network
from itertools import pairwise
from typing import Any
from urllib.parse import urlsplit

from celpy.adapter import json_to_cel

from podproof.fake import patterns
from podproof.kube.quantities import amount


def _parses(parse: Callable[[str], object]) -> Callable[[str], bool]:
    def attempt(text: str) -> bool:
        try:
            parse(text)
        except ValueError:
            return False
        return True

    return attempt


def _url(text: str) -> Any:
    if not (parts := urlsplit(text)).scheme and not text.startswith("/"):
        raise ValueError(text)
    return parts


def _cidr(text: str) -> Any:
    return ip_network(text if "/" in text else "", strict=False)


def _ascii(change: Callable[[bytes], bytes]) -> Callable[[str], str]:
    return lambda text: change(text.encode()).decode()


def _index(whole: Any, part: Any, pick: Callable[..., int]) -> int:
    if isinstance(whole, str):
        return pick((n for n in range(len(whole) + 1) if whole.startswith(part, n)), default=-1)
    return pick((n for n, item in enumerate(whole) if item == part), default=-1)


def _substring(text: str, start: int, *end: int) -> str:
    if not 0 <= int(start) <= (stop := int(end[0]) if end else len(text)) <= len(text):
        raise ValueError("out of range")
    return text[start:stop]


def _found(text: str, pattern: str) -> list[str]:
    return [match.group() for match in patterns.compiled(str(pattern)).finditer(str(text))]


def _quantity(value: Any) -> Fraction:
    return value if isinstance(value, Fraction) else Fraction(int(value))


_PLAIN: dict[str, Callable[..., Any]] = {
    "charAt": lambda text, index: _substring(text, index)[:1],
    "indexOf": lambda whole, part: _index(whole, part, min),
    "lastIndexOf": lambda whole, part: _index(whole, part, max),
    "lowerAscii": _ascii(bytes.lower),
    "upperAscii": _ascii(bytes.upper),
    "join": lambda items, glue="": glue.join(items),
    "replace": lambda text, old, new, most=-1: text.replace(old, new, most),
    "split": lambda text, gap, most=-1: text.split(gap, int(most) - 1) if most else [],
    "substring": _substring,
    "trim": str.strip,
    "matches": lambda text, pattern: patterns.matches(pattern, text),
    "find": lambda text, pattern: next(iter(_found(text, pattern)), ""),
    "findAll": _found,
    "isSorted": lambda items: all(a <= b for a, b in pairwise(items)),
    "sum": lambda items: sum(items[1:], items[0]) if items else 0,
    "min": min,
    "max": max,
    "sets_contains": lambda whole, part: all(item in whole for item in part),
    "sets_equivalent": lambda a, b: all(item in a and item in b for item in (*a, *b)),
    "sets_intersects": lambda a, b: any(item in a for item in b),
    # An optional is a list of at most one.
    "hasValue": bool,
    "value": min,
    "orValue": lambda optional, other: next(iter(optional), other),
    "isURL": _parses(_url),
    "url": _url,
    "getScheme": lambda url: url.scheme,
    "getHost": lambda url: url.netloc.rpartition("@")[2],
    "getHostname": lambda url: url.hostname or "",
    "getPort": lambda url: str(url.port or ""),
    "isIP": _parses(ip_address),
    "ip": ip_address,
    "family": lambda address: address.version,
    "isCIDR": _parses(_cidr),
    "cidr": _cidr,
    "prefixLength": lambda network: network.prefixlen,
    "containsIP": lambda network, address: ip_address(str(address)) in network,
    "isQuantity": _parses(amount),
    "quantity": amount,
    "isGreaterThan": lambda a, b: a > _quantity(b),
    "isLessThan": lambda a, b: a < _quantity(b),
    "compareTo": lambda a, b: (a > b) - (a < b),
    "isInteger": lambda a: a.denominator == 1,
    "asApproximateFloat": float,
}


def _in_cel_types(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        result = function(*arguments)
        return json_to_cel(result) if type(result) in (bool, float, int, list, str) else result

    return call


FUNCTIONS = {name: _in_cel_types(function) for name, function in _PLAIN.items()}
