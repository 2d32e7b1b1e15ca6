import pytest


@pytest.fixture(autouse=True)
def shown(monkeypatch, tmp_path):
    """The outputs that a notebook would get."""
    outputs = []

    def display(output, **_):
        outputs.append(output if isinstance(output, dict) else output._repr_mimebundle_())

    for module in ("base", "check", "replies"):
        monkeypatch.setattr(f"grader.widgets.{module}.display", display)
    monkeypatch.setattr("grader.widgets.desk.folder", lambda: tmp_path)
    return outputs
