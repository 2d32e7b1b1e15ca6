"""What grading would cost if only the SDK took time: python sdk_alone.py TRAFFIC.json

It imports the SDK once, and forks for each learner. The fork sends that learner's requests
through a mock transport, with a new client for each case.
"""

import gc
import json
import os
import sys
from pathlib import Path

gc.disable()

import anthropic  # noqa: E402
import httpx2  # noqa: E402


def send(cases):
    for exchanges in cases:
        replies = (httpx2.Response(200, json=reply) for _, reply in exchanges)
        transport = httpx2.MockTransport(lambda _, replies=replies: next(replies))
        http_client = httpx2.Client(transport=transport, trust_env=False)
        client = anthropic.Anthropic(
            api_key="mock", base_url="http://mock.invalid", http_client=http_client
        )
        for request, _ in exchanges:
            client.messages.create(**request)


learners = json.loads(Path(sys.argv[1]).read_bytes())
send(max(learners, key=len))
for number, cases in enumerate(learners):
    if number >= len(os.sched_getaffinity(0)):
        assert os.wait()[1] == 0
    if os.fork() == 0:
        send(cases)
        os._exit(0)
for _ in os.sched_getaffinity(0):
    assert os.wait()[1] == 0
os._exit(0)
