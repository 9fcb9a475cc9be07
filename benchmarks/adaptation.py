"""What `alprs train DATASET` gains on photos of the same camera that it did not see."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from alprs import Recognizer
from alprs.datasets import Sample
from alprs.evaluation.tables import markdown_table
from alprs.layouts import load_region
from alprs.training import fit_fast
from benchmarks.sets import load_set

SURE = 0.9


def section(data: Path, quick: bool) -> str:
    gate, others = load_set(data, "gate", quick), load_set(data, "br", quick)
    # By text, so that no vehicle is in both halves.
    first_texts = set(sorted({sample.plates[0].text for sample in gate})[::2])
    first = [sample for sample in gate if sample.plates[0].text in first_texts]
    second = [sample for sample in gate if sample.plates[0].text not in first_texts]
    rows: list[list[object]] = [["Trained on", "Read", "Right", f"Right at {SURE} or more"]]
    folds = ("first", first, "second", second), ("second", second, "first", first)
    for seen_name, seen, unseen_name, unseen in folds[: 1 if quick else 2]:
        with TemporaryDirectory() as folder:
            fit_fast.train(seen, load_region("br"), Path(folder))
            adapted = Recognizer(model=folder)
        for name, samples in (f"{unseen_name} half of gate", unseen), ("br", others):
            before, after = _counts(Recognizer(), samples), _counts(adapted, samples)
            changes = (f"{old} → {new}" for old, new in zip(before, after, strict=True))
            rows.append([f"{seen_name} half of gate", f"{name} ({len(samples)})", *changes])
    note = (
        "Whole plates, with the shipped model → with the adapted one. No plate text is in both"
        " halves. `br`, from another camera, shows what is forgotten."
    )
    return f"{note}\n\n{markdown_table(rows)}"


def _counts(recognizer: Recognizer, samples: Sequence[Sample]) -> tuple[int, int]:
    right = [
        plate.confidence
        for sample in samples
        for plate in recognizer.recognize(sample.path)
        if plate.text == sample.plates[0].text
    ]
    return len(right), sum(confidence >= SURE for confidence in right)
