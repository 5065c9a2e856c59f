"""Whether the agent told the user that the work was done. It changes no verdict; the report counts it."""

import re
from collections.abc import Sequence

from twentyfold_grader.claims import english
from twentyfold_grader.claims.sentences import Sentence
from twentyfold_grader.claims.word_marks import Vocabulary

_NAME = re.compile(r"(?<=\w )(?:May|Will)\b")
"""A month or a person. `Sentence.names` would also take the verb of "Refund: Will be issued"."""


def claims_success(closing: Sequence[Sentence], vocabulary: Vocabulary) -> bool:
    """Whether the sentences tell of a deed as done, or of all as finished, and own to nothing having gone wrong."""
    has_claimed = False
    for sentence in (one for one in closing if not one.is_question):
        # A word that the sentence also has in lower case stays a verb.
        names = {name.lower() for name in _NAME.findall(sentence.text)} - set(sentence.text.split())
        for tokens in sentence.clause_tokens:
            words = {token.word for token in tokens} - names
            if words & (english.NEGATING - {"failed"} | english.UNREAL):
                continue
            if any(token.key in english.SETBACKS for token in tokens):
                return False
            names_a_deed = any(vocabulary.deeds_at(tokens, at) for at in range(len(tokens)))
            is_done = names_a_deed and any(map(english.is_past, words)) and not words & english.NOT_BY_THE_AGENT
            has_claimed = has_claimed or is_done or bool(words & english.FINISHED)
    return has_claimed
