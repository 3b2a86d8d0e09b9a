"""`fairseq-train` for `dsg train`: the same program, except that it ends when its parent does.

A trainer that outlived a killed `dsg train` would write over the checkpoints of the run that resumes it.
"""

import os
import sys
import threading

from fairseq_cli.train import cli_main


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # The parent holds the other end open and writes nothing.
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    cli_main()
