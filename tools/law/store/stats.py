"""`law stats`."""

from ....core.results.cite import CoveredAct, Holdings, StatsResult
from ..jurisdictions import JURISDICTIONS
from .reader import open_store


def store_stats(law: str | None = None) -> StatsResult:
    """Count what is held of each jurisdiction, or of one, and then list its acts too."""
    holdings: list[Holdings] = []
    acts: list[CoveredAct] = []
    for name in [law] if law else JURISDICTIONS:
        with open_store(name) as store:
            holdings.append(store.holdings())
            acts += [
                CoveredAct(
                    law=name, act=a.name, covered_from=a.numbering_from, as_of=a.as_of, source=a.source
                )
                for a in (sorted(store.acts.values()) if law else ())
            ]
    return StatsResult(jurisdictions=holdings, acts=acts)
