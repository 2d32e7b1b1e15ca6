"""The course's kernel imports this as it starts, so that the first check is quick too."""

import grader.widgets.check  # noqa: F401
from grader.exercises.shared.conversations import ask
from grader.exercises.shared.examples import weather_tool
from grader.language import Message
from grader.lessons.source import all_lessons
from grader.practice import MODEL, PracticeAPI
from grader.practice.sdk import load as load_sdk
from grader.practice.standin import course_text
from grader.views import render

load_sdk()
# The SDK builds its validators at the first reply.
ask(PracticeAPI().client(), MODEL, course_text("weather", city="Lima"), tools=[weather_tool()])
all_lessons()
render.compile_templates()
Message("panel.check").html()
