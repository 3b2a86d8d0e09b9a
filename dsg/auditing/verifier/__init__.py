"""The verifier decides what a text means: whether it states a triple, and whether the data bears out a wording.

Names, numbers, dates and units stay with the exact checks, so the verifier never clears a wrong value.
"""

from dsg.auditing.verifier.seam import DEFAULT_VERIFIER, Chances, Question, Verifier, VerifierSource, open_verifier

__all__ = ["DEFAULT_VERIFIER", "Chances", "Question", "Verifier", "VerifierSource", "open_verifier"]
