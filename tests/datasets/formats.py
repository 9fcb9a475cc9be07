"""Writes labelled photos out in each public format, as its archive unpacks."""

import shutil


def write_ssig(root, samples, split="testing"):
    for number, sample in enumerate(samples, 1):
        plate = sample.plates[0]
        lines = [
            f"text: {plate.text[:3]}-{plate.text[3:]}",
            f"position_plate: {_numbers(plate.box)}",
            "position_chars:",
            *(f"\tchar{n}: {_numbers(box)}" for n, box in enumerate(plate.character_boxes)),
        ]
        _place(sample, root / split / f"Track{number:02}" / f"Track{number}[01].png", lines)


def write_ufpr(root, samples, split="testing", old_release=False):
    for number, sample in enumerate(samples, 1):
        plate = sample.plates[0]
        new = [f"plate: {plate.text}", f"corners: {_corners(plate.box)}"]
        old = [
            f"plate: {plate.text[:3]}-{plate.text[3:]}",
            f"position_plate: {_numbers(plate.box)}",
        ]
        lines = [
            "camera: some phone",
            "position_vehicle: 1 2 300 200",
            "\ttype: car",
            *(old if old_release else new),
            *(f"\tchar {n}: {_numbers(box)}" for n, box in enumerate(plate.character_boxes, 1)),
        ]
        _place(sample, root / split / f"track{number:04}" / f"track{number:04}[01].png", lines)


def write_old_ufpr(root, samples, split="testing"):
    write_ufpr(root, samples, split, old_release=True)


def write_rodosol(root, samples, split="testing"):
    root.mkdir(parents=True, exist_ok=True)
    first = len(list(root.rglob("*.jpg"))) + 1
    with (root / "split.txt").open("a") as splits:
        for number, sample in enumerate(samples, first):
            plate = sample.plates[0]
            name = f"images/cars-br/img_{number:06}.jpg"
            lines = ["type: car", f"plate: {plate.text}", "layout: Brazilian"]
            _place(sample, root / name, [*lines, f"corners: {_corners(plate.box)}"])
            splits.write(f"./{name};{split}\n")


def write_openalpr(root, samples, split="br"):
    for sample in samples:
        plate = sample.plates[0]
        line = "\t".join(map(str, (sample.path.name, *plate.box, plate.text)))
        _place(sample, root / "endtoend" / split / sample.path.name, [line])


def write_javaanpr(root, samples):
    (root / "snapshots").mkdir(parents=True)
    lines = ["# expected results"]
    for number, sample in enumerate(samples, 1):
        shutil.copy(sample.path, root / "snapshots" / f"test_{number:03}.jpg")
        lines.append(f"test_{number:03}.jpg={sample.plates[0].text}")
    (root / "results.properties").write_text("\n".join(lines))


WRITERS = [write_ssig, write_ufpr, write_old_ufpr, write_rodosol, write_openalpr, write_javaanpr]


def _place(sample, image, lines):
    image.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(sample.path, image)
    image.with_suffix(".txt").write_text("\n".join(lines) + "\n")


def _numbers(box):
    return " ".join(map(str, box))


def _corners(box):
    return " ".join(f"{x},{y}" for x, y in box.corners)
