import pytest
from IPython.display import DisplayHandle


@pytest.fixture(autouse=True)
def shown(monkeypatch, tmp_path):
    """The outputs that a notebook would get."""
    outputs = []

    def display(output, **_):
        outputs.append(output if isinstance(output, dict) else output._repr_mimebundle_())

    for module in ("panel", "check", "replies", "play.plaything"):
        monkeypatch.setattr(f"grader.widgets.{module}.display", display)

    def display_at(handle, output, **_):
        handle.place = len(outputs)
        display(output)

    def update(handle, output, **_):
        outputs[handle.place] = output

    monkeypatch.setattr(DisplayHandle, "display", display_at)
    monkeypatch.setattr(DisplayHandle, "update", update)
    monkeypatch.setattr("grader.widgets.storage.folder", lambda: tmp_path)
    return outputs
