"""What an action changed in a page's text."""

from collections import Counter


def compare(before: str, after: str) -> tuple[str, int]:
    """The lines that are new, in order, and how many characters have gone.

    By counting lines and not by aligning them, which can take quadratic time.
    """
    unclaimed = Counter(filter(str.strip, before.split("\n")))
    runs: list[list[str]] = [[]]
    for line in after.split("\n"):
        if unclaimed[line]:
            unclaimed[line] -= 1
            if runs[-1]:
                runs.append([])
        elif line.strip() or runs[-1]:
            runs[-1].append(line)
    added = "\n\n".join("\n".join(run).rstrip("\n") for run in runs if run)
    return added, sum(len(line) * count for line, count in unclaimed.items())
