"""Reads results with libraries that share nothing with Kalfa, and allows for the ways to write one thing."""

import io
import re
import unicodedata
from collections.abc import Iterable
from xml.etree import ElementTree

import openpyxl
from support.office import parts

Row = tuple[object, ...]


def fold(text: object) -> str:
    """Without case, accents and differences in spacing."""
    letters = unicodedata.normalize("NFKD", str(text).replace("ı", "i"))
    return " ".join("".join(letter for letter in letters if not unicodedata.combining(letter)).lower().split())


def mentions(text: str, number: float) -> bool:
    """Whether the text has this very number, with any marks for thousands and decimals."""
    whole, cents = f"{number:,.2f}".split(".")
    fraction = "(?:[.,]00?)?" if cents == "00" else f"[.,]{cents}{'?' * cents.endswith('0')}"
    return bool(re.search(rf"(?<!\d)(?<!\d[.,]){whole.replace(',', '[., ]?')}{fraction}(?![.,]?\d)", fold(text)))


def is_near(value: object, number: float) -> bool:
    return isinstance(value, int | float) and abs(value - number) < 0.005


def has_number(values: Iterable[object], number: float) -> bool:
    return any(is_near(value, number) for value in values)


def has_words(values: Iterable[object], words: str) -> bool:
    return any(fold(words) in fold(value) for value in values if isinstance(value, str))


def workbook(content: bytes, formulas: bool = False) -> openpyxl.Workbook:
    return openpyxl.load_workbook(io.BytesIO(content), data_only=not formulas)


def xml_parts(content: bytes, pattern: str) -> list[ElementTree.Element]:
    return [ElementTree.fromstring(part) for name, part in parts(io.BytesIO(content)).items() if re.fullmatch(pattern, name)]


def paragraphs(roots: Iterable[ElementTree.Element]) -> list[str]:
    """Of a Word file's or a deck's parts."""
    return ["".join(text.text or "" for text in paragraph.iterfind(".//{*}t")) for root in roots for paragraph in root.iterfind(".//{*}p")]
