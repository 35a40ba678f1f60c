"""The built-in bundles whose recogniser this project has never run."""

from .manifest import names

_RUN = ("ppocrv6-small", "ppocrv6-tiny", "ppocrv5-mobile")


def is_untried(bundle: str) -> bool:
    return bundle not in _RUN and bundle in names()


def caution(bundle: str) -> str:
    return f"{bundle} is untested: its recogniser has never been run with pipeocr, so check what it reads"
