def mean(values: list[float]) -> float:
    """Return the average of the values."""
    return sum(values) / len(values)


def median(values: list[float]) -> float:
    """Return the median of the values."""
    ordered = sorted(values)
    middle = len(ordered) // 2
    return ordered[middle]
