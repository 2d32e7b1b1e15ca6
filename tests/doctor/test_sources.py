from pathlib import Path

import pytest

from grader.doctor import sources

HAIKU = "claude-haiku-5-5"
MAIN = f'MODEL = "{HAIKU}"\n'
TABLE = f'FORCES = {{"{HAIKU}": True, "claude-opus-5-6": False}}'


def source_of(files, command, folder, monkeypatch):
    monkeypatch.chdir(folder)
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    return sources.of_command(command.split())


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("python a.py", {"a.py": MAIN + "import caps", "caps.py": TABLE}),
        ("python -m app", {"app/__main__.py": "from .llm import caps", "app/llm/caps.py": TABLE}),
        ("python x/a.py", {"x/a.py": "import b", "x/b.py": "import c", "x/c.py": TABLE}),
        ("python a.py", {"a.py": 'load("caps.yaml")', "caps.yaml": f"{HAIKU}:\n  forces: true"}),
        (
            "python a.py",
            {"a.py": 'load("conf/m.toml")', "conf/m.toml": f'[m."{HAIKU}"]\nok = true'},
        ),
        ("python a.py", {"a.py": 'load("m.json")', "m.json": f'{{"forces": ["{HAIKU}"]}}'}),
        ("python a.py", {"a.py": MAIN + f'ok = MODEL.startswith(("{HAIKU}",))'}),
        ("python a.py", {"a.py": MAIN + 'ok = MODEL.startswith("claude-haiku-")'}),
        ("python a.py", {"a.py": MAIN + 'ok = "haiku" in MODEL'}),
        ("python a.py", {"a.py": MAIN + 'ok = not MODEL.endswith(("-5-6", "-5-2"))'}),
        ("python a.py", {"a.py": MAIN + 'specs = [("claude-opus-5-6", 4.0, False)]'}),
        ("python a.py", {"a.py": f'RULES = """\nBe kind.\n"""\n{TABLE}\n"""The end."""'}),
        ("python a.py", {"a.py": 'load("m.csv")', "m.csv": "claude-opus-5-6,4.0,no"}),
        ("node a.js", {"a.js": "const forces = {\n  haiku: true,\n};"}),
        ("npm start", {"package.json": '"tsx src/a.ts"', "src/a.ts": "/^claude-(haiku|fable)/"}),
        ("sh a.sh", {"a.sh": ". ./lib.sh", "lib.sh": 'case "$M" in *haiku*) force=1;; esac'}),
    ],
)
def test_a_table_is_found_wherever_it_is_kept(command, files, tmp_path, monkeypatch):
    assert sources.may_have_a_table(source_of(files, command, tmp_path, monkeypatch), {HAIKU})


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": MAIN + f'ask(model="{HAIKU}")\nask({{"model": "{HAIKU}"}})'},
        {"a.py": MAIN, "other.py": TABLE},
        {"a.py": MAIN + "import tests, caps", "tests/caps.py": TABLE},
        {"a.py": '"""Was on claude-opus-5."""\n' + MAIN + '# Or "claude-sonnet-5".'},
        {"a.py": MAIN + 'ask("Write a haiku or a sonnet.")\nask("haiku about rain")'},
        {"a.py": MAIN + "import bill", "bill.py": 'PRICES = {\n"claude-opus-5": (5.0, 25.0)}'},
        {"a.py": 'load("conf.yaml")', "conf.yaml": f"model: {HAIKU}\nturns: 5"},
    ],
)
def test_one_chosen_model_is_no_table(files, tmp_path, monkeypatch):
    source = source_of(files, "python a.py", tmp_path, monkeypatch)
    assert HAIKU in source
    assert not sources.may_have_a_table(source, {HAIKU})


@pytest.mark.parametrize(
    ("source", "names"),
    [
        (f'os.environ.get("APP_MODEL", "{HAIKU}")', ["APP_MODEL"]),
        (f'os.getenv(\n    "MODEL_ID",\n    "{HAIKU}",\n)', ["MODEL_ID"]),
        (f'os.getenv("MODEL") or "anthropic:{HAIKU}"', ["MODEL"]),
        (f'process.env.MODEL ?? "{HAIKU}"', ["MODEL"]),
        (f'm="${{APP_MODEL:-{HAIKU}}}"', ["APP_MODEL"]),
        (f'os.getenv("FALLBACK_MODEL", "{HAIKU}")', []),
        ('os.getenv("MODEL", "claude-opus-5")', []),
    ],
)
def test_the_variable_that_chooses_the_model_is_found(source, names):
    assert list(sources.model_variables(source, HAIKU)) == names
