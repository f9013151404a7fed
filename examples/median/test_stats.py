from stats import mean, median


def test_mean():
    assert mean([1, 2, 6]) == 3


def test_median():
    assert median([3, 1, 2]) == 2


def test_median_leaves_its_argument_alone():
    values = [3, 1, 2]
    median(values)
    assert values == [3, 1, 2]
