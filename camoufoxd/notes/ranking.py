"""How passages were ranked."""


def words_alone(reason: str) -> str:
    return f"Ranked by words alone, not by meaning: {reason}."


def not_exact() -> str:
    return "That exact text was not found. These passages are only the nearest to it."


def weak_matches() -> str:
    return "No passage is close to the question, so these are probably no answer. Try other words."
