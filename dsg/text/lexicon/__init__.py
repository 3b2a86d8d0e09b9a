"""The word lists of lexical support. Each file's first lines say what it holds."""

from importlib.resources import files


def rows(name: str) -> list[str]:
    """The lines of a list, without comments and blank lines."""
    lines = files(__name__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def sections(name: str) -> dict[str, list[str]]:
    """The words of a list whose lines read `name: word word ...`. Lines with one name add up."""
    found: dict[str, list[str]] = {}
    for line in rows(name):
        section, words = line.split(":", 1)
        found.setdefault(section, []).extend(words.split())
    return found
