"""Knowledge bases: embedded in one file, or on an Elasticsearch or OpenSearch server."""

import os

from dsg.errors import DSGError
from dsg.files import StrPath
from wita_builder.store.base import Layout, Store

__all__ = ["Store", "open_store"]


def open_store(location: StrPath, layout: Layout | None = None) -> Store:
    """The store at a path or URL, which need not hold a knowledge base yet."""
    if "://" in os.fspath(location):
        from wita_builder.store.server import ServerStore

        return ServerStore(os.fspath(location), layout or Layout())
    if layout and layout != Layout():
        raise DSGError(f"--shards and --replicas are for a server, and {location} is a file. Leave them out.")
    from wita_builder.store.embedded import EmbeddedStore

    return EmbeddedStore(location)
