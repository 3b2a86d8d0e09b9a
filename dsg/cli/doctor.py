"""`dsg doctor`."""

import argparse

from dsg.doctor import examine


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kb", metavar="KB", help="a knowledge base to try: a path or a server's URL")


def run(args: argparse.Namespace) -> int:
    broken = False
    for finding in examine(args.kb):
        state = "ok" if finding.ok else "FAILED" if finding.needed else "absent"
        print(f"{state:8}{finding.name}: {finding.detail}", flush=True)
        if not finding.ok:
            print(f"{'':8}{finding.remedy}")
        broken |= finding.needed and not finding.ok
    return int(broken)
