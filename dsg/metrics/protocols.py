"""Named ways of preparing texts and references, so that scores can stand beside published ones."""

from dataclasses import dataclass, replace

from dsg.errors import DSGError
from dsg.metrics.ptb import ptb_words
from dsg.metrics.tokens import TOKENIZERS


@dataclass(frozen=True)
class Protocol:
    """What a line of papers does before it scores."""

    name: str
    tokenizer: str
    treebank_words: bool = False
    """ROUGE-L, CIDEr and METEOR see Penn Treebank words, and not the tokens of BLEU."""
    lowercase: bool = True
    smoothing: str = "none"
    reference_slots: int | None = None
    """Use only the first so many references, and let BLEU see empty ones in the slots that are left."""
    sentence_chrf: bool = False
    """chrF++ is the mean of the sentences' scores on tokenised text, and not the corpus's on raw text."""

    def tokens(self, text: str) -> list[str]:
        """The tokens of BLEU, NIST, TER and PARENT."""
        return TOKENIZERS[self.tokenizer](text.lower() if self.lowercase else text)

    def tokenised(self, text: str) -> str:
        """The tokens, joined by spaces."""
        return " ".join(self.tokens(text))

    def words(self, text: str) -> list[str]:
        """The tokens of ROUGE-L, CIDEr and METEOR."""
        return ptb_words(text) if self.treebank_words else self.tokens(text)

    def signature(self) -> str:
        """The settings, as `key:value` fields."""
        case = "lower" if self.lowercase else "mixed"
        return f"protocol:{self.name}|case:{case}|tok:{self.tokenizer}{'+ptb' if self.treebank_words else ''}"


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("e2e", "13a", treebank_words=True, smoothing="exp"),
        Protocol("webnlg", "nonword", reference_slots=3, sentence_chrf=True),
        Protocol("entdesc", "none", lowercase=False),
        Protocol("amr", "none"),
    )
}


def protocol_named(name: str, tokenizer: str | None = None) -> Protocol:
    """A protocol, with `tokenizer` in place of both of its own if one is given."""
    if name not in PROTOCOLS:
        raise DSGError(f"There is no protocol {name!r}. Choose from {', '.join(PROTOCOLS)}.")
    if tokenizer is None:
        return PROTOCOLS[name]
    if tokenizer not in TOKENIZERS:
        raise DSGError(f"There is no tokeniser {tokenizer!r}. Choose from {', '.join(TOKENIZERS)}.")
    return replace(PROTOCOLS[name], tokenizer=tokenizer, treebank_words=False)
