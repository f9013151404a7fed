"""Where the graph's nodes and edges are drawn."""

from typing import NamedTuple

from ...core.results.session import Job


class Drawing(NamedTuple):
    """`nodes` has centres, `edges` SVG paths. The guidance edge runs along the foot."""

    nodes: dict[str, tuple[int, int]]
    edges: dict[tuple[str, str], str]


_CODE = Drawing(
    {
        "retrieve": (46, 98),
        "prepare": (164, 62),
        "generate": (164, 134),
        "judge": (286, 98),
        "typecheck": (428, 24),
        "cite": (428, 72),
        "deliver": (428, 120),
        "review": (428, 172),
    },
    {
        ("retrieve", "prepare"): "M88 92C106 92 100 62 119 62",
        ("retrieve", "generate"): "M88 104C106 104 100 134 119 134",
        ("prepare", "judge"): "M206 62C226 62 220 92 241 92",
        ("generate", "judge"): "M206 128C226 128 220 104 241 104",
        ("judge", "generate"): "M272 113C272 136 248 141 209 141",
        ("judge", "typecheck"): "M280 83C280 34 320 18 383 18",
        ("typecheck", "judge"): "M386 30C330 30 296 42 294 80",
        ("judge", "cite"): "M316 83C322 68 350 66 383 66",
        ("cite", "judge"): "M386 78C360 78 358 94 331 94",
        ("judge", "deliver"): "M328 105C356 105 354 120 383 120",
        ("judge", "review"): "M298 113C298 160 330 172 383 172",
        ("review", "deliver"): "M428 157V138",
        ("review", "retrieve"): "M428 187V190Q428 202 416 202H58Q46 202 46 190V116",
    },
)
_LEGAL = Drawing(
    {
        "retrieve": (46, 98),
        "generate": (168, 98),
        "cite": (294, 98),
        "deliver": (428, 62),
        "review": (428, 134),
    },
    {
        ("retrieve", "generate"): "M88 98H123",
        ("generate", "cite"): "M210 98H249",
        ("cite", "generate"): "M294 83C294 34 168 34 168 80",
        ("cite", "deliver"): "M336 92C362 92 358 62 383 62",
        ("cite", "review"): "M336 104C362 104 358 134 383 134",
        ("review", "deliver"): "M428 119V80",
        ("review", "retrieve"): "M428 149V190Q428 202 416 202H58Q46 202 46 190V116",
    },
)


def drawing_of(job: Job) -> Drawing:
    return _LEGAL if job == "ask" else _CODE
