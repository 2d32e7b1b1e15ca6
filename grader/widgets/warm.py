"""The course's kernel imports this as it starts, so that the first check is quick too."""

import grader.exercises.shared.examples
import grader.widgets.check  # noqa: F401
from grader.checking.sdk import load_sdk
from grader.language import Message
from grader.lessons.source import all_lessons
from grader.views import render

load_sdk()
all_lessons()
render.compile_panel()
Message("panel.check").html()
