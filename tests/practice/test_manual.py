import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "practice-api.md"


def test_the_manuals_examples_print_what_their_comments_say(capsys):
    code = "".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL))
    exec(code, {})
    comments = re.findall(r"^print.*  # (.*)", code, re.MULTILINE)
    pairs = zip(capsys.readouterr().out.splitlines(), comments, strict=True)
    shown = [(printed, comment) for printed, comment in pairs if not comment.endswith(".")]
    assert shown
    assert [printed for printed, _ in shown] == [comment for _, comment in shown]
