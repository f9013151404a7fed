def factorial(n: int) -> int:
    """Return the product of the whole numbers from 1 to n."""
    result = 1
    for i in range(1, n):
        result *= i
    return result
