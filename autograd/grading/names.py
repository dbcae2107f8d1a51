"""Students' names: when two are the same student, and what their files are called."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

MAX_BYTES = 100
MOST_WORDS = 12  # of a name. A gradebook's other cells may be long
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def name_key(student: str) -> str:
    """Two names with the same key are one student."""
    return " ".join(unicodedata.normalize("NFKC", student).casefold().replace("’", "'").split()).lstrip("'")


def loose_key(student: str) -> str:
    """A key that also survives a spreadsheet, which turns 007 into 7."""
    return re.sub(r"^0+(?=\d+$)", "", name_key(student))


def spellings(student: str) -> set[str]:
    """A name's letters and digits, starting from each of its words, as course systems write it.

    >>> sorted(spellings("Lovelace, Ada"))
    ['adalovelace', 'lovelaceada']
    """
    words = _words(student)[:MOST_WORDS]
    return {"".join(words[k:] + words[:k]) for k in range(len(words))}


def is_part_of(student: str, full_name: str) -> bool:
    """Whether a short name could be the owner of a full one.

    >>> is_part_of("Ada", "lovelaceada"), is_part_of("Li", "Oliver Twist")
    (True, False)
    """
    words = _words(full_name)
    joined = "".join(words)
    return all(word in words or joined.startswith(word) or joined.endswith(word) for word in _words(student))


def _words(student: str) -> list[str]:
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in loose_key(student)).split()


def file_name(student: str) -> str:
    """A name without a suffix, which is valid on Windows, macOS and Linux, and cannot leave its folder.

    Letters and digits of any script stay, and most punctuation becomes _.

    >>> file_name("Zoë O'Neill"), file_name("../marks")
    ('Zoë O_Neill', '_marks')
    """
    text = unicodedata.normalize("NFKC", student)
    name = "".join(c if unicodedata.category(c)[0] in "LMN" or c in " .,-" else "_" for c in text)
    name = name.encode()[:MAX_BYTES].decode(errors="ignore").strip(" .-")
    return f"_{name}" if not name or _WINDOWS_DEVICE.match(name) else name


def file_names(students: Iterable[str]) -> dict[str, str]:
    """A different name for each student, even where case is ignored. Adding a student at the end changes no other.

    >>> file_names(["Ada", "ada"])
    {'Ada': 'Ada', 'ada': 'ada (2)'}
    """
    names = {}
    uses: Counter[str] = Counter()
    for student in dict.fromkeys(students):
        name = file_name(student)  # it has no brackets, so it cannot equal a numbered name
        key = name.upper().casefold()
        uses[key] += 1
        names[student] = name if uses[key] == 1 else f"{name} ({uses[key]})"
    return names
