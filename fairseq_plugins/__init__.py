"""The fairseq `--user-dir`: adapters that put `dsg` behind fairseq's registries.

fairseq imports this folder under a name of its own. The imports are absolute, so each module registers only once.
"""

import fairseq_plugins.criteria
import fairseq_plugins.models
import fairseq_plugins.optimizer
import fairseq_plugins.scoring
import fairseq_plugins.task  # noqa: F401
