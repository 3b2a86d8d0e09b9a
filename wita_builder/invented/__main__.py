import argparse

from dsg.errors import DSGError
from wita_builder.invented import write_invented_wiki

parser = argparse.ArgumentParser(prog="python -m wita_builder.invented", description="Write a small invented wiki.")
parser.add_argument("folder", metavar="DIR")
parser.add_argument("--articles", type=int, default=1200, metavar="N", help="default: %(default)s")
parser.add_argument("--seed", type=int, default=0, metavar="N")
args = parser.parse_args()
try:
    print(*write_invented_wiki(args.folder, args.articles, args.seed), sep="\n")
except (DSGError, OSError) as error:
    parser.exit(2, f"error: {error}\n")
