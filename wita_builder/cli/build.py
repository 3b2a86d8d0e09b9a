import argparse

from dsg.errors import DSGError
from wita_builder.build import DEFAULT_MIN_RECALL, build_corpus
from wita_builder.cli.flags import KB_HELP, WIKIPEDIA_HELP, add_run_flags, execution_from
from wita_builder.settings import EntDescSettings, PairSettings, Selection

_DEFAULT = " (default: %(default)s)"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dumps", nargs="+", metavar="WIKIPEDIA", help=WIKIPEDIA_HELP)
    add("--kb", required=True, help=KB_HELP)
    add("-o", "--output", required=True, metavar="DIR", help="the folder for the splits and the manifest")
    add("--task", choices=["pairs", "entdesc"], default="pairs", help="first sentences (default), or ENT-DESC")
    add("--language", metavar="CODE", help="the wiki's language (default: that of the knowledge base)")

    add = parser.add_argument_group("selection and splits").add_argument
    add(
        "--min-recall",
        type=float,
        metavar="R",
        help="the share of a text's entities that its triples must cover; 0 keeps every pair "
        f"(default: {DEFAULT_MIN_RECALL}, and 0 for entdesc)",
    )
    add("--max-words", type=int, metavar="N", help="leave out longer texts (WITA's longest has 59)")
    add("--max-triples", type=int, metavar="N", help="leave out pairs with more triples (WITA's most is 11)")
    add("--exclude", nargs="+", action="extend", default=[], metavar="DATA", help="keep this data's subjects out")
    add("--valid-size", type=int, metavar="N", help="default: 5000, but at most a tenth of the pairs")
    add("--test-size", type=int, metavar="N", help="default: 400, but at most a tenth of the pairs")
    add("--seed", type=int, default=Selection.seed, metavar="N", help="decides the splits" + _DEFAULT)

    add = parser.add_argument_group("--task pairs").add_argument
    add("--spacy-model", metavar="NAME", help="a model's name or folder (default: the language's small model)")
    add("--similarity", type=float, default=PairSettings.similarity, metavar="K", help="for near names" + _DEFAULT)
    add("--any-relation", action="store_true", help="as in the paper, do not ask whether the text states the relation")
    add("--verify", action="store_true", help="drop the triples that the verifier does not find stated (750 MB, once)")
    add("--verifier", metavar="MODEL", help="verify with this one, as in dsg audit: a folder, or a name on the hub")

    add = parser.add_argument_group("--task entdesc").add_argument
    add("--top-pages", type=int, default=EntDescSettings.top_pages, metavar="N", help="by PageRank" + _DEFAULT)
    add("--top-types", type=int, default=EntDescSettings.top_types, metavar="N", help="commonest types" + _DEFAULT)
    add("--types", default="", metavar="Q5,Q515", help="the types of main entities, in place of the commonest")
    add("--hub-limit", type=int, default=EntDescSettings.hub_limit, metavar="N", help="edges a node" + _DEFAULT)
    add_run_flags(parser, "articles")


def run(args: argparse.Namespace) -> None:
    task: PairSettings | EntDescSettings
    if args.task == "entdesc" and (args.verify or args.verifier):
        raise DSGError("--task entdesc keeps triples that its text does not state, on purpose. Leave --verify out.")
    if args.task == "entdesc":
        task = EntDescSettings(args.top_pages, args.top_types, args.types.replace(",", " ").split(), args.hub_limit)
    else:
        task = PairSettings(args.spacy_model, args.similarity, not args.any_relation, args.verify, args.verifier)
    selection = Selection(
        args.min_recall, args.max_words, args.max_triples, args.exclude, args.valid_size, args.test_size, args.seed
    )
    build_corpus(
        args.dumps,
        args.kb,
        args.output,
        task=task,
        selection=selection,
        language=args.language,
        limit=args.limit,
        execution=execution_from(args),
    )
