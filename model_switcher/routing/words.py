"""Cuts text into words."""

LEARNED_CHARS = 10_000
_SEPARATORS = str.maketrans(dict.fromkeys("!\"#$%&'()*+,./:;<=>?@[\\]^`{|}~", " "))


def learned_terms(text: str) -> set[str]:
    """The distinct words that a classifier may weigh: 3 to 24 characters, a letter first, one hyphen at most."""
    found = (word.strip("-") for word in text[:LEARNED_CHARS].lower().translate(_SEPARATORS).split())
    return {word for word in found if 3 <= len(word) <= 24 and word[0].isalpha() and word.replace("-", "", 1).isalnum()}
