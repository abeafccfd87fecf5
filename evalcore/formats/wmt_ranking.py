"""WMT's relative rankings, used up to 2016: a row ranks two to five systems, and rank 1 is the best."""

import re
from itertools import combinations

from evalcore.formats import annotations, columns, limits
from evalcore.formats.bundle import Bundle, Judgment, as_name, as_text
from evalcore.formats.source import Source
from evalcore.protocols.tables import Judged, is_blank, number

_SPELLINGS = {
    "source_language": "srclang", "target_language": "trglang", "segment": "srcIndex segmentId",
    "evaluator": "judgeId", "ranking": "rankingID",
}  # fmt: skip
_SYSTEM = re.compile(r"system(\d+)(id|rank)")
_MOST_SYSTEMS = 40  # in one ranking, counting those that share an output


def recognises(file: Source) -> bool:
    needed = {"system1id", "system1rank", "system2id", "system2rank"}
    headers = [list(file.first_record), *file.grid.top]
    return any(needed <= set(map(columns.key, cells)) for cells in headers)


def read(file: Source) -> Bundle:
    bundle = Bundle(file, "wmt-ranking")
    bundle.protocol, bundle.preset, bundle.rates_twice = "pairwise", "pairwise", True
    header = file.table.header
    roles = columns.assign(header, _SPELLINGS, file.reading.columns)
    columns.require(header, roles, "segment", "evaluator")
    systems = {name: columns.key(name) for name in header if _SYSTEM.fullmatch(columns.key(name))}
    bundle.notes += file.table.tidy(roles | {name: "model" for name, key in systems.items() if key.endswith("id")})
    bundle.notes += file.table.left_out(name for name in header if name not in roles | systems)
    places = [key.removesuffix("rank") for key in systems.values() if key.endswith("rank")]
    tied: set[object] = set()
    unranked = 0
    for row in file.named_rows(roles | systems):
        ranked = []
        for place in places:
            rank = -1 if is_blank(as_text(row[f"{place}rank"] or "")) else number(row[f"{place}rank"], "rank")
            if rank > 0:
                # Since 2015, systems with the same output are ranked once, as A+B.
                names = as_name(row.get(f"{place}id"), "system").split("+")
                names = names if all(names) else ["+".join(names)]
                ranked += [(as_name(name, "system"), rank, place) for name in names]
        limits.check(len(ranked), _MOST_SYSTEMS, "systems in one ranking")
        if len(ranked) < 2:
            unranked += 1
            continue
        segment, judge = bundle.segment(row["segment"], bundle.part_of(row)), as_name(row["evaluator"], "judge")
        for (one, rank, place), (other, other_rank, other_place) in combinations(ranked, 2):
            key = segment, judge, as_text(row.get("ranking") or str(file.row)), one, other
            if one == other or key in tied:
                continue
            if place == other_place:  # a file of pairs names them together in several rows of one ranking
                tied.add(key)
            results = (
                ("tie", "tie") if rank == other_rank else ("win", "loss") if rank < other_rank else ("loss", "win")
            )
            judged = [Judged(name, None, {"result": r}) for name, r in zip((one, other), results, strict=True)]
            bundle.judge(Judgment(file.row, segment.part, segment, judge, judged))
    annotations.left_out(bundle, {"rows that the judge skipped": unranked})
    bundle.sort_numbered()
    return bundle
