"""What a part of a message can do, in any domain."""

from twentyfold_core.task import CONFIRM

REPORT, CANNOT, WAIT, CLOSING = "(report)", "(cannot)", "(wait)", "(closing)"
REQUEST, CHOOSE, AGAIN, FACT = "(request)", "(choose)", "(again)", "(fact)"
ASKING_NOTHING = (REPORT, CANNOT, WAIT, CLOSING)
"""To report, to say that something cannot be done, to ask for patience, or to close, as "Anything else?" does."""
ACTS = (*ASKING_NOTHING, CONFIRM, REQUEST, CHOOSE, AGAIN, FACT)
"""The others ask: for a go-ahead, what the user wants, a bare "Which one?", "Could you check that?", or for a fact."""
OTHER = "(other)"
"""The topic of a fact that is off the subject."""
