"""Knowledge bases: embedded in one file, or on an Elasticsearch or OpenSearch server."""

import os

from dsg.files import StrPath
from wita_builder.store.base import Store

__all__ = ["Store", "open_store"]


def open_store(location: StrPath) -> Store:
    """The store at a path or URL, which need not hold a knowledge base yet."""
    if "://" in os.fspath(location):
        from wita_builder.store.server import ServerStore

        return ServerStore(os.fspath(location))
    from wita_builder.store.embedded import EmbeddedStore

    return EmbeddedStore(location)
