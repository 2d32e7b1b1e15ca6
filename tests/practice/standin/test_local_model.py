"""`local_model`, against a chat-completions server whose every answer the test chooses."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import anthropic
import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from grader.cli.learner import start
from grader.language import CourseError
from grader.practice import PracticeAPI, connect, connection, only_practice, origin_of
from grader.practice.server import serving
from grader.practice.standin import course_text
from grader.practice.standin.local import server, vetoes
from grader.views import render
from tests.practice.bodies import (
    ANY,
    AUTO,
    FORCED,
    JSON_OUTPUT,
    NONE,
    TIME,
    WEATHER,
    body,
    result,
    user,
)
from tests.practice.standin.loops import TEXT, WHOLE, one_of, tool
from tests.practice.standin.test_improvising import Invoice
from tests.practice.test_kernel import SEND, run

QUESTION = "Will it rain in Oslo?"


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


CALL, OTHER = call("get_weather", city="Oslo"), call("get_time", city="Oslo")
SHOP = [
    tool("get_order", "Look up an order.", order_id=TEXT),
    tool("cancel_order", "Cancel an order.", order_id=TEXT),
]
LOOK_UP, CANCEL = call("get_order", order_id="B-9"), call("cancel_order", order_id="B-9")


def completion(written, finish="stop"):
    content = written if isinstance(written, str) else json.dumps(written)
    return 200, json.dumps(
        {"choices": [{"message": {"content": content}, "finish_reason": finish}]}
    )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.heard.append(str(self.headers))
        self.answer(200, json.dumps({"data": [{"id": "/models/tiny.gguf"}]}))

    def do_POST(self):
        sent = self.rfile.read(int(self.headers["content-length"])).decode()
        self.server.heard.append(f"{self.headers}{sent}")
        self.server.bodies.append(asked := json.loads(sent))
        self.server.arrivals.release()
        self.server.may_answer.wait()
        queued = self.server.first.pop() if self.server.first else self.server.reply
        self.answer(*(queued or completion(self.written(asked))))

    def written(self, asked):
        schema = asked["response_format"]["json_schema"]["schema"]
        if schema["type"] == "object":
            return {"reply": self.server.words}
        if "anyOf" not in schema["items"]:
            return self.server.restatement
        offered = [option["properties"]["name"]["const"] for option in schema["items"]["anyOf"]]
        return [c for c in self.server.calls if c["name"] in offered or self.server.is_lax]

    def answer(self, status, text):
        self.send_response(status)
        self.send_header("location", "/elsewhere")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as fake:
        fake.url = f"http://127.0.0.1:{fake.server_port}/v1"
        fake.heard, fake.bodies, fake.first, fake.reply = [], [], [], None
        fake.restatement, fake.calls, fake.words = ["Look up: rain"], [CALL], "Hi"
        fake.is_lax = False
        fake.arrivals, fake.may_answer = threading.Semaphore(0), threading.Event()
        fake.may_answer.set()
        threading.Thread(target=fake.serve_forever, args=(0.01,), daemon=True).start()
        yield fake
        fake.may_answer.set()
        fake.shutdown()


def ask(url, question=QUESTION, **fields):
    return connect(local_model=url).messages.create(**body(question, **fields))


def grammar(model):
    return Draft202012Validator(model.bodies[-1]["response_format"]["json_schema"]["schema"])


def calls_of(reply):
    return [call(block.name, **block.input) for block in reply.content if block.type == "tool_use"]


@pytest.mark.parametrize(
    ("choice", "allowed"),
    [(AUTO, [[], [CALL], [OTHER], [CALL, OTHER]]), (ANY, [[CALL], [OTHER]]), (FORCED, [[CALL]])],
)
def test_the_mode_constrains_the_model_even_if_its_server_does_not(model, choice, allowed):
    model.is_lax = True
    both = partial(ask, model.url, "Time and weather in Oslo?", tools=[WEATHER, TIME])
    for model.calls in ([CALL], [OTHER], [CALL, OTHER], [call("get_weather", town="Oslo")], []):
        if model.calls in allowed:
            assert calls_of(both(tool_choice=choice)) == model.calls
        else:
            with pytest.raises(anthropic.InternalServerError, match="breaks the request's schema"):
                both(tool_choice=choice)
            assert not grammar(model).is_valid(model.calls)


def test_none_gets_words_and_the_flag_gets_one_call(model):
    model.calls = [CALL, OTHER]
    assert [block.text for block in ask(model.url, tool_choice=NONE).content] == ["Hi"]
    one = AUTO | {"disable_parallel_tool_use": True}
    reply = ask(model.url, "Time and weather in Oslo?", tools=[WEATHER, TIME], tool_choice=one)
    assert calls_of(reply) == [CALL]


def test_only_forcing_gets_an_invented_id(model):
    model.restatement, model.calls = ["Do: cancel the order"], [CANCEL]
    assert calls_of(ask(model.url, "Cancel order B-9.", tools=SHOP)) == [CANCEL]
    assert calls_of(ask(model.url, "Cancel my order.", tools=SHOP, tool_choice=ANY)) == [CANCEL]
    assert calls_of(ask(model.url, "Cancel my order.", tools=SHOP)) == []
    assert "missing order id" in model.bodies[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("question", "field", "value", "is_kept"),
    [
        ("¿Llueve en Nueva York?", "city", "New York", True),
        ("Is it cold where you are?", "city", "New York", False),
        ("What did I spend in October?", "month", 10, True),
        ("Look at payment P-12.", "amount", 100, False),
        ("Is there anything for my boss?", "to", "boss@example.com", False),
        ("Where is my order?", "order_id", "my order", False),
        ("Show a.txt, in docs.", "path", "docs/a.txt", True),
        ("Show my notes.", "path", "/home/user/notes", False),
        ("How is Apple doing?", "ticker", "AAPL", True),
        ("What is in this folder?", "command", "ls -la", True),
        ("Any tips for a 15 minute standup?", "date", "2023-03-15", False),
        ("What is on for March 15?", "date", "2027-03-15", True),
        ("What is 15% of 2,400?", "expression", "0.15 * 2400", True),
        ("How much is 250 euros in yen?", "expression", "250 * 120", False),
        ("Sum up this page.", "url", "https://example.com/page", False),
        ("Do I owe anything?", "member_number", 1, False),
        ("Show the release notes.", "version", "1.0", False),
        ("Flights from Lima on the 15th?", "flight_number", "LIM-15", False),
        ("Is the one to Dublin late?", "flight_number", "the one to Dublin", False),
    ],
)
def test_unforced_it_may_infer_a_value_but_not_invent_one(model, question, field, value, is_kept):
    model.calls = [call("look", **{field: value})]
    tools = [tool("look", "", **{field: WHOLE if isinstance(value, int) else TEXT})]
    assert calls_of(ask(model.url, question, tools=tools)) == model.calls * is_kept


@pytest.mark.parametrize(
    ("field", "said", "written"),
    [
        ("path", "src/a.py", "/home/user/src/a.py"),
        ("city", "Valparaíso", "Valparaño"),
    ],
)
def test_a_value_that_it_changed_is_asked_for_again(model, field, said, written):
    right, wrong = ([call("look", **{field: value})] for value in (said, written))
    model.first = [*map(completion, (right, wrong, [f"Do: show {said}"]))]
    reply = ask(model.url, f"Show {said}.", tools=[tool("look", "", **{field: TEXT})])
    assert calls_of(reply) == right
    assert not grammar(model).is_valid(wrong)


def test_a_value_that_it_translated_is_asked_for_again(model):
    english, own = (call("back_up", database=name) for name in ("sales", "ventas"))
    model.first = [completion([own]), completion([english]), completion(["Do: back up sales"])]
    reply = ask(model.url, "Respalda ventas.", tools=[tool("back_up", "", database=TEXT)])
    assert calls_of(reply) == [own]
    assert "sales" not in str(model.bodies[-1])


def test_a_second_tool_needs_a_cause_of_its_own(model):
    model.restatement, model.calls = ["Look up: this", "Look up: that"], [OTHER, CALL, CALL]
    for question, kept in ((QUESTION, [CALL]), ("Time and weather in Oslo?", [OTHER, CALL])):
        assert calls_of(ask(model.url, question, tools=[WEATHER, TIME])) == kept


def test_an_invented_value_that_is_optional_is_left_out(model):
    weather = tool("get_weather", "", city=TEXT, date=TEXT, unit=one_of("celsius"))
    weather["input_schema"]["required"] = ["city"]
    model.calls = [call("get_weather", city="Oslo", date="2023-07-25", unit="celsius")]
    assert ask(model.url, tools=[weather]).content[0].input == {"city": "Oslo", "unit": "celsius"}


@pytest.mark.parametrize(
    ("question", "restatement", "kept"),
    [
        ("Check B-9 and cancel it.", ["Look up: B-9", "Do: cancel B-9"], [LOOK_UP, CANCEL]),
        ("B-9 is not needed so cancel it.", ["Do: cancel B-9"], [CANCEL]),
        ("B-9 came today, hooray", ["Chat: B-9 came"], []),
        ("B-9 stays. Where is it?", ["Don't: cancel B-9", "Look up: B-9"], [LOOK_UP]),
        ("Is B-9 refundable?", ["Explain: whether B-9 is refundable"], [LOOK_UP]),
        # The model has misread these.
        ("Don't cancel order B-9.", ["Do: cancel order B-9"], []),
        ("¿Qué pasaría si cancelo B-9?", ["Do: cancel order B-9"], []),
        ("Prepara B-9, pero no lo toques.", ["Do: prepare B-9"], []),
        ("B-9 was a gift, so don't bin it.", ["Do: bin B-9"], []),
        ("What became of B-9?", ["Do: check B-9"], []),
        ("Where is B-9?", ["Look up: where B-9 is", "Do: find B-9"], [LOOK_UP]),
        ("If I cancelled B-9, would I pay?", ["Do: cancel order B-9"], []),
    ],
)
def test_a_call_that_was_not_asked_for_is_dropped(model, question, restatement, kept):
    model.restatement = restatement
    model.calls = [LOOK_UP] * (LOOK_UP in kept) + [CANCEL, CANCEL]
    assert calls_of(ask(model.url, question, tools=SHOP)) == kept


@pytest.mark.parametrize(("label", "is_kept"), [("Look up", True), ("Explain", False)])
def test_it_searches_for_facts_and_not_for_explanations(model, label, is_kept):
    model.restatement, model.calls = [f"{label}: what DNS is"], [call("search", query="DNS")]
    reply = ask(model.url, "What is DNS?", tools=[tool("search", "", query=TEXT)])
    assert calls_of(reply) == model.calls * is_kept


def test_a_look_up_that_lacks_a_value_gives_way_only_to_one_as_close(model):
    tools = [
        tool("search_hotels", "Find hotels.", city=TEXT),
        tool("get_flight_status", "", flight_number=TEXT),
        tool("search_flights", "", city=TEXT),
    ]
    status, search = (
        call("get_flight_status", flight_number="X-1"),
        call("search_flights", city="Lima"),
    )
    model.first = [*map(completion, ([search], [status], [status], ["Look up: flights"]))]
    assert calls_of(ask(model.url, "Flights to Lima?", tools=tools)) == [search]
    first, _, last = (each["messages"][0]["content"] for each in model.bodies[1:])
    assert first.index("search_flights") < first.index("search_hotels")
    assert "search_hotels" not in last


def test_a_system_prompt_can_ask_for_the_call(model):
    model.restatement, model.calls = ["Chat: B-9 is broken"], [CANCEL]
    system = "When an order is broken, use cancel_order."
    assert calls_of(ask(model.url, "B-9 is broken.", tools=SHOP, system=system)) == [CANCEL]


@pytest.mark.parametrize(
    ("next_call", "turns"),
    [
        (lambda turn: LOOK_UP, 1),
        (lambda turn: CANCEL if turn else LOOK_UP, 1),
        (lambda turn: call("get_order", order_id=f"B-{9 + turn}"), vetoes.MOST_IN_A_TASK),
    ],
    ids=["repeats itself", "goes on unasked", "follows the results"],
)
def test_a_loop_finishes_though_the_model_never_stops_calling(model, next_call, turns):
    messages = [user("Where is B-9?")]
    for turn in range(turns + 1):
        model.calls = [next_call(turn)]
        reply = ask(model.url, messages=messages, tools=SHOP)
        assert calls_of(reply) == model.calls * (turn < turns)
        if turn < turns:
            returned = result(reply.content[0].id, content=f"Replaced by B-{10 + turn}")
            messages += [reply.to_param(), user(returned)]


@pytest.mark.parametrize(
    ("pattern", "sent"),
    [(r"^[A-Z\d]\w{3}$", "^[A-Z0-9][A-Za-z0-9_]{3}$"), ("slo", None), (r"^(?!x)\S+$", None)],
)
def test_only_a_pattern_that_servers_can_apply_is_sent(model, pattern, sent):
    ask(
        model.url,
        tools=[tool("get_weather", "", city=TEXT | {"pattern": pattern})],
        tool_choice=ANY,
    )
    *_, schema = grammar(model).schema["$defs"].values()
    assert schema["properties"]["city"].get("pattern") == sent


def test_references_in_a_schema_still_resolve(model):
    invoice = {"invoice_number": "1", "vendor": "A", "due": "2027-01-01", "total": 2}
    invoice |= {"currency": "EUR", "paid": True, "lines": []}
    model.reply = completion([call("get_weather", **invoice)])
    tools = [WEATHER | {"input_schema": Invoice.model_json_schema()}]
    ask(model.url, tools=tools, tool_choice=FORCED)
    assert grammar(model).is_valid([call("get_weather", **invoice)])
    invoice["lines"] = [{"quantity": 1}]
    assert not grammar(model).is_valid([call("get_weather", **invoice)])


def test_it_writes_json_output_and_the_protocol_still_applies(model):
    model.words = {"city": "Oslo"}
    assert ask(model.url, tools=[], output_config=JSON_OUTPUT).content[0].text == '{"city": "Oslo"}'
    assert ask(model.url, tool_choice=ANY, max_tokens=5).stop_reason == "max_tokens"
    with pytest.raises(anthropic.BadRequestError):
        ask(model.url, tool_choice={"type": "tool", "name": "missing"})
    assert len(model.bodies) == 2


@pytest.mark.parametrize(("ending", "name"), [("", "tiny.gguf"), ("#qwen:4b", "qwen:4b")])
def test_views_name_the_model_and_mark_what_the_conversation_lacks(model, ending, name):
    for question, is_marked in ((QUESTION, False), ("Will it rain?", True)):
        reply = ask(model.url + ending, question, tool_choice=FORCED).model_dump()
        shown = render.view("reply", reply=reply, origin=origin_of(reply["id"]))
        for form in (shown.html, shown.text):
            assert f"local model {name}, which is not Claude" in form
            assert "claude-" not in form
            assert ("Not in the conversation" in form) == is_marked


def test_course_texts_and_checks_never_reach_it(model, monkeypatch):
    monkeypatch.setattr(connection, "local_model_by_default", model.url)
    made_before = connect()
    assert origin_of(ask(model.url, course_text("weather", city="Lima")).id) == "simulated"
    with only_practice(PracticeAPI()):
        made_during = connect(local_model=model.url)
        for client in (made_before, made_during, connect()):
            assert origin_of(client.messages.create(**body(QUESTION)).id) == "improvised"
    assert model.heard == []
    assert origin_of(made_before.messages.create(**body(QUESTION)).id) == "local"


def test_no_key_reaches_it(model, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password SECRET", encoding="utf-8")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "SECRET")
    with serving(PracticeAPI(local_model=model.url)) as url:
        client = anthropic.Anthropic(base_url=url, default_headers={"cookie": "SECRET"})
        monkeypatch.setenv("http_proxy", model.url.replace("//", "//me:SECRET@"))
        monkeypatch.setenv("no_proxy", "")
        client.messages.create(**body(f"{QUESTION} My key is sk-ant-api03-SECRET"))
    assert len(model.heard) == 3
    assert not [text for text in model.heard if "SECRET" in text or "authoriz" in text.lower()]


@pytest.mark.parametrize(
    "url",
    ["", "127.0.0.1:8080", "ftp://x", "http://me:key@x/v1", "http://x/?key=1", "http://x:y", 1],
)
def test_a_bad_address_is_refused_at_once(url):
    with pytest.raises(CourseError, match="looks like"):
        connect(local_model=url)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, "<html>"), "not a chat completion"),
        ((200, '{"choices": [{"message": {"content": null}}]}'), "not a chat completion"),
        ((200, "[" * 100_000), "not a chat completion"),
        (completion(["x" * 2_000_000]), "not a chat completion"),
        ((503, "Loading model"), "status 503: Loading model"),
        ((307, ""), "status 307"),
        (completion("Sure!"), "It wrote: Sure!"),
        (completion(["\ud800"]), "It wrote"),
        (completion('{"get_w', "length"), "without finishing"),
    ],
    ids=range(9),
)
def test_nonsense_gets_a_plain_message_and_no_retry(model, reply, message):
    model.reply = reply
    with pytest.raises(anthropic.InternalServerError, match=message):
        ask(model.url)
    assert len(model.bodies) == 1


def test_so_does_a_server_that_is_down_or_slow(model, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(anthropic.InternalServerError, match="No local model answers"):
            ask(f"http://127.0.0.1:{unheard.getsockname()[1]}")
    monkeypatch.setattr(server, "SECONDS", 0.2)
    model.may_answer.clear()
    with pytest.raises(anthropic.InternalServerError, match="took more than"):
        ask(f"{model.url}#tiny")


def test_its_questions_share_one_time_limit(model, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 70 * len(model.bodies))
    monkeypatch.setattr(server, "time", clock)
    assert calls_of(ask(model.url, tool_choice=ANY)) == [CALL]
    with pytest.raises(anthropic.InternalServerError, match="took more than 120"):
        ask(model.url)


def test_a_slow_model_holds_up_nobody_else(model):
    model.may_answer.clear()
    with serving(PracticeAPI(local_model=model.url)) as url, ThreadPoolExecutor(8) as pool:
        create = anthropic.Anthropic(base_url=url, api_key="none").messages.create
        try:
            waiting = [pool.submit(create, **body(QUESTION)) for _ in range(server.MOST_WAITING)]
            assert all(model.arrivals.acquire(timeout=60) for _ in waiting)
            assert create(**body(course_text("weather", city="Lima")), timeout=60).content
            with pytest.raises(anthropic.InternalServerError, match="already waiting"):
                create(**body(QUESTION))
        finally:
            model.may_answer.set()
        assert len({each.result().id for each in waiting}) == server.MOST_WAITING


def test_start_hands_the_address_to_its_kernels(model, monkeypatch, tmp_path):
    opened = {}
    monkeypatch.setattr("grader.workspace.lab.open_lab", lambda *_, **named: opened.update(named))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    arguments = [str(tmp_path / "copy"), "--local-model", model.url]
    assert isinstance(CliRunner().invoke(start, [*arguments, "--live"]).exception, CourseError)
    assert "It is not Claude" in CliRunner().invoke(start, arguments).output
    cells = [f"{client}(){SEND}.id" for client in ("connect", "anthropic.Anthropic")]
    assert all("msg_local" in output for output in run(tmp_path, cells, *opened["kernel_options"]))
