"""A hub for one workshop on one Linux machine. docs/classroom.md says how to run it."""

import os
import sys
from pathlib import Path

from jupyterhub.utils import random_port

from grader.language import LANGUAGE_VARIABLE, current_language, say
from grader.replay.child import sandbox

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE))
import accounts  # noqa: E402
import logins  # noqa: E402

if os.geteuid() != 0 and not accounts.ONE_ACCOUNT:
    sys.exit(say("hub.not-root"))
if why := sandbox.missing():
    sys.exit(say("hub.no-sandbox", why=say(why)))
os.umask(0o077)  # Passwords, the hub's database and the grades are not for learners.
for problem in logins.read_list()[1]:
    print(problem.text(), file=sys.stderr)
if not logins.LIST.is_file():
    sys.exit(1)
logins.passwords()
accounts.LEARNERS.mkdir(exist_ok=True)
accounts.LEARNERS.chmod(0o711)

c = get_config()  # noqa: F821
c.JupyterHub.ip = "127.0.0.1"
c.JupyterHub.authenticator_class = accounts.ListAuthenticator
c.Authenticator.allow_all = True  # All whom it finds on the list.
c.JupyterHub.spawner_class = accounts.HomeSpawner
c.Spawner.cmd = [sys.executable, "-P", str(HERE / "learner.py")]
c.Spawner.http_timeout = 300  # A whole room logs in at once.
proxy = HERE / "node_modules" / ".bin" / "configurable-http-proxy"
c.ConfigurableHTTPProxy.command = [str(proxy) if proxy.exists() else proxy.name]

watch = ["grade", str(accounts.LEARNERS), "--out", "board", "--watch", "--hide-names"]
watch += ["--lang", current_language()]
if lessons := os.environ.get("WORKSHOP_LESSONS"):
    watch += ["--lessons", lessons]
c.JupyterHub.services = [
    {"name": "grading", "command": [sys.executable, "-P", "-m", "grader", *watch]},
    {
        "name": "board",
        "url": f"http://127.0.0.1:{random_port()}",
        "command": [sys.executable, str(HERE / "board.py"), str(Path("board").resolve())],
        "environment": {LANGUAGE_VARIABLE: current_language()},
        "oauth_no_confirm": True,
    },
]
c.JupyterHub.load_roles = [
    {"name": "board", "scopes": ["access:services!service=board"], "users": [logins.INSTRUCTOR]}
]


def first_page(handler):
    if not handler.current_user:
        return "/hub/login"
    return "/services/board/" if handler.current_user.name == logins.INSTRUCTOR else "/hub/spawn"


c.JupyterHub.default_url = first_page
