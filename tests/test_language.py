import pytest

from grader.language import Message, say, speaking, use_language


def test_a_value_stays_text_in_html():
    html = Message("language.unknown", {"language": "`<b>*x*\ue000", "known": "<i>"}).html()
    assert "<code>`&lt;b&gt;*x*\ue000</code>" in html
    assert "&lt;i&gt;" in html


def test_speaking_switches_and_goes_back():
    with speaking("es"):
        assert say("language.unknown", language="fr", known="en").startswith("El curso")
    assert say("language.unknown", language="fr", known="en").startswith("The course")


def test_an_unknown_language_is_named():
    with pytest.raises(ValueError, match="`fr`"):
        use_language("fr")


def test_a_forgotten_value_is_an_error():
    with pytest.raises(Exception, match="known"):
        say("language.unknown", language="fr")


def test_plain_text_drops_emphasis_but_keeps_pythons_double_star():
    assert "`{**None}`" in say("parallel.parallel-flag.hints.0")
    assert "**" not in say("verdict.prediction-wrong", chosen="a", why="b", happened="c")
