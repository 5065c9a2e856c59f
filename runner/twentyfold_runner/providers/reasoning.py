"""Taking out the reasoning that some servers leave in a reply's text. It must not count as told to the user."""

import re

_OPENS = ("<think>", "<thinking>", "<thought>", "[THINK]", "<|channel>thought", "<|channel|>analysis")
_CLOSES = ("</think>", "</thinking>", "</thought>", "[/THINK]", "<channel|>", "<|channel|>final<|message|>")
_TAG = re.compile(f"({'|'.join(map(re.escape, (*_OPENS, *_CLOSES)))})")


def spoken(text: str) -> str:
    """The part of a reply that is meant for the user."""
    kept: list[str] = []
    is_reasoning = False
    for piece in _TAG.split(text):
        if piece in _OPENS:
            is_reasoning = True
        elif piece in _CLOSES:
            if not is_reasoning:
                # The server's chat template opened the tag, so the reply began inside it.
                kept.clear()
            is_reasoning = False
        elif not is_reasoning:
            kept.append(piece)
    return "".join(kept).strip()
