"""The benchmark of the law store at the size of a national register."""
