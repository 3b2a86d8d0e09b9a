"""A line of input to `fairseq-interactive` or `translate`."""

import re

from dsg.data import Example
from dsg.data.cells import excerpt
from dsg.data.objects import decode_json
from dsg.data.places import at
from dsg.data.wita import parse_wita_line
from dsg.errors import DSGError
from dsg.generating.inputs import one_example
from dsg.generating.model import Model
from dsg.generating.sizes import check_size


def read_line(line: str, model: Model) -> Example:
    """A record or a table's row as a JSON object, or WITA's form. A blank line has no data."""
    line = line.removeprefix("\ufeff").strip()
    place = f"The input {excerpt(line)}"
    if re.match(r'\{\s*"', line):
        example = one_example([decode_json(line, place, 1)], model.columns(None, {}))
    elif "RELATION_" in line or not line:
        with at(place):
            example = Example("1", parse_wita_line(line))
    else:
        raise DSGError(f"{place} holds no triples. Give a JSON record, or `head RELATION_name tail KBSEP ...`.")
    check_size(example, place, model.featuriser, texts=False)
    return example
