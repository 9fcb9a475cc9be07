import re
from pathlib import Path

from alprs.timing import StageClock

LESSON = Path(__file__).parents[1] / "docs" / "lesson.md"


def test_the_lessons_code_runs_and_agrees_with_the_method():
    session = {}
    for block in re.findall(r"```python\n(.*?)```", LESSON.read_text(encoding="utf-8"), re.DOTALL):
        exec(block, session)

    paper, mine = (
        session[name].read(session["photo"], StageClock()) for name in ("method", "mine")
    )
    assert paper.place.centre_xy == session["place"].centre_xy
    assert paper.spellings[0].merit == session["best"].merit
    assert mine.spellings[0].merit != session["best"].merit
    assert min(session["right"].values()) >= 5
