"""Whole plates read on real photos, and what a confidence and a country are worth."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from alprs.core.results import Plate
from alprs.datasets import Sample
from alprs.evaluation.tables import markdown_table
from benchmarks.peer import Peer, start_peer
from benchmarks.scoring import SURE, Tallies, Tally, plates_table, read_set, recognizer, share
from benchmarks.sets import CASES, EMPTY_SETS, NO_PLATE, REGIONS, SETS, load_countries, load_set

_NAMED_REGIONS = {"moto-vn": "vn"}
_PAPER_RUNS = [*REGIONS.items(), (NO_PLATE, "br"), (NO_PLATE, "eu")]

type Sets = Mapping[str, Sequence[Sample]]


def section(data: Path, quick: bool) -> str:
    real = {name: load_set(data, name, quick) for name in (*SETS, *EMPTY_SETS)}
    cases = _by_fault(load_set(data, CASES, quick))
    foreign = {name: real[name] for name, about in SETS.items() if about.country != "br"}
    # Nothing here is timed, so the slow readers run beside `fast`.
    with start_peer() as peer, ThreadPoolExecutor(2) as pool:
        by_peer = peer and pool.submit(_read_with_peer, peer, real | cases)
        by_paper = [pool.submit(_named_row, "paper", *run, real) for run in _PAPER_RUNS]
        ours = _read(recognizer().recognize, real | cases)
        under_br = _read(recognizer("fast", "br").recognize, foreign)
        named = [_named_row("fast", *run, real) for run in _NAMED_REGIONS.items()]
        named += [task.result() for task in by_paper]
        theirs = by_peer.result() if by_peer else {}
    return "\n\n".join(
        (
            "### Real photos",
            "Whole plates read by `fast`, with default settings. A plate elsewhere touches no"
            " labelled box, and is mostly a real one in the background. In a set without boxes,"
            " such a plate counts as wrong. O counts as 0 on"
            f" {', '.join(f'`{name}`' for name, about in SETS.items() if about.fold_zero)}."
            " On sets with crops, the peer's reader alone counts where that is better.",
            plates_table("Set", {name: ours[name] for name in real}, theirs),
            "### With a region named",
            markdown_table([["Method", "Set", "Region", "Right", "Wrong", "Elsewhere"], *named]),
            "### Single faults",
            "The photos of `cases`. A caption has no plate; for a hidden or cut character, no"
            " plate is a good answer too.",
            plates_table("Fault", {name: ours[name] for name in cases}, theirs),
            "### Confidence",
            f"The plates that `fast` reports at {SURE} or more.",
            _confidence_table({name: ours[name] for name in real}),
            "### Country",
            "Of the right and wrong plates, those with a `country`; and of those whose true"
            " country is known, how many have it.",
            _country_table(data, ours),
            "### Foreign plates under `--region br`",
            "A plate of another country should be read as it stands, or not reported.",
            plates_table("Set", under_br | {"all": sum(under_br.values(), Tally())}, {}),
        )
    )


def _by_fault(samples: Sequence[Sample]) -> dict[str, Sequence[Sample]]:
    """bent_1.jpg and bent_2.jpg become the set cases/bent."""
    groups = defaultdict(list)
    for sample in samples:
        groups[f"{CASES}/{re.split('[_.]', sample.name)[0]}"].append(sample)
    return dict(groups)


def _read(read: Callable[[Path], Sequence[Plate]], sets: Sets) -> dict[str, Tally]:
    return {
        name: read_set(read, samples, name in SETS and SETS[name].fold_zero)
        for name, samples in sets.items()
    }


def _read_with_peer(peer: Peer, sets: Sets) -> dict[str, Tally]:
    tallies = _read(peer.recognize, sets)
    crops = {name: sets[name] for name, about in SETS.items() if about.crops}
    for name, alone in _read(partial(peer.recognize, reader_alone=True), crops).items():
        tallies[name] = max(tallies[name], alone, key=lambda result: len(result.right))
    return tallies


def _named_row(method: str, name: str, region: str, sets: Sets) -> list[object]:
    result = _read(recognizer(method, region).recognize, {name: sets[name]})[name]
    return [method, name, region, result.share_right, len(result.wrong), len(result.elsewhere)]


def _confidence_table(tallies: Tallies) -> str:
    rows: list[list[object]] = [
        ["Set", "Right, of right and wrong", "Elsewhere", "Right, of all labelled"]
    ]
    for name, result in {**tallies, "all": sum(tallies.values(), Tally())}.items():
        sure = result.at_least(SURE)
        of_reported = share(len(sure.right), len(sure.right + sure.wrong))
        rows.append([name, of_reported, len(sure.elsewhere), sure.share_right])
    return markdown_table(rows)


def _country_table(data: Path, tallies: Tallies) -> str:
    given_and_true = {}
    for name in SETS:
        true, reported = load_countries(data, name), tallies[name].right + tallies[name].wrong
        given_and_true[name] = [(plate.country, true[sample.name]) for sample, plate in reported]
    given_and_true["all"] = [pair for pairs in given_and_true.values() for pair in pairs]
    rows = [["Set", "Given", "Right"]]
    for name, pairs in given_and_true.items():
        given = sum(bool(country) for country, _ in pairs)
        checks = [country == true for country, true in pairs if country and true]
        rows.append([name, share(given, len(pairs)), share(sum(checks), len(checks))])
    return markdown_table(rows)
