"""Install OpenSearch from conda-forge if need be, and run it on loopback until it is interrupted.

    python scripts/opensearch.py [--port 9200] [--data DIR]

The server's URL is printed once it answers. It has no authentication, so it is for tests and trials.
"""

import argparse
import asyncio
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rattler
from filelock import FileLock

# OpenSearch 2 needs Java's security manager, which JDK 24 removed.
PACKAGES = ["opensearch ==2.19.1", "openjdk 21.*"]
START_SECONDS = 300
# OpenSearch refuses to run as root, and the user that stands in cannot read root's home.
STAND_IN = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
PREFIX = Path("/var/cache" if STAND_IN else os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "dsg-opensearch")


async def _fetch() -> None:
    records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, PREFIX, show_progress=False)


def install() -> Path:
    """The home folder of OpenSearch, which is downloaded the first time."""
    PREFIX.mkdir(parents=True, exist_ok=True)
    with FileLock(PREFIX / "install.lock"):
        if not (PREFIX / "installed").exists():
            print(f"Installing OpenSearch and Java from conda-forge into {PREFIX}.", file=sys.stderr)
            asyncio.run(_fetch())
            (PREFIX / "installed").touch()
    home = PREFIX / "libexec/opensearch"
    (home / "plugins").mkdir(exist_ok=True)  # the server would make it, but its user may not
    return home


def _configure(home: Path, folder: Path, port: int) -> None:
    config = folder / "config"
    for part in ("config", "data", "logs", "tmp"):
        (folder / part).mkdir(parents=True, exist_ok=True)
        if STAND_IN:
            os.chown(folder / part, STAND_IN.pw_uid, STAND_IN.pw_gid)
    shutil.copy(home / "config/log4j2.properties", config)
    # One compiler tier and one collector thread halve the start-up on a small machine.
    (config / "jvm.options").write_text(
        "-Xms512m\n-Xmx512m\n-XX:+UseSerialGC\n-XX:TieredStopAtLevel=1\n-Djava.security.manager=allow\n"
        "-Djava.io.tmpdir=${OPENSEARCH_TMPDIR}\n"
    )
    (config / "opensearch.yml").write_text(
        f"network.host: 127.0.0.1\nhttp.port: {port}\ntransport.port: 0\ndiscovery.type: single-node\n"
        f"path.data: {folder / 'data'}\npath.logs: {folder / 'logs'}\nnode.portsfile: true\n"
        "cluster.routing.allocation.disk.threshold_enabled: false\n"
        "indices.breaker.total.use_real_memory: false\n"  # It would count garbage, which this collector lets lie.
        "node.store.allow_mmap: false\n"  # Mapped pages cannot be evicted, as benchmarks/builder/cold.py does.
    )


@contextmanager
def running(port: int = 0, data: Path | None = None) -> Iterator[str]:
    """Yield the URL of a server, on a free port by default. Without `data`, its indexes end with it."""
    home = install()
    with tempfile.TemporaryDirectory(prefix="opensearch-") as scratch, tempfile.TemporaryFile("w+") as log:
        os.chmod(scratch, 0o755)
        folder = (data or Path(scratch)).resolve()
        _configure(home, folder, port)
        ports = folder / "logs/http.ports"
        ports.unlink(missing_ok=True)
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(PREFIX / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": str(folder / "tmp"),
        }
        user, group, groups = (STAND_IN.pw_uid, STAND_IN.pw_gid, []) if STAND_IN else (None, None, None)
        server = subprocess.Popen(
            [home / "bin/opensearch"],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            user=user,
            group=group,
            extra_groups=groups,
        )
        try:
            deadline = time.monotonic() + START_SECONDS
            while not ports.exists():
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"OpenSearch did not start:\n{log.read()[-4000:]}")
                time.sleep(0.2)
            yield f"http://{ports.read_text().split()[0]}"
        finally:
            server.terminate()
            server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--port", type=int, default=9200, help="0 takes a free one (default: %(default)s)")
    parser.add_argument("--data", type=Path, metavar="DIR", help="keep the indexes here (default: discard them)")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with running(args.port, args.data) as url:
            print(url, flush=True)
            signal.pause()
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
