"""A learner's server: a workshop copy in their home, with the kernel of `tool-choice start`."""

import os
import sys
from pathlib import Path

from grader.workspace.init import init_copy
from grader.workspace.lab import prepare_lab

home = Path.home()
lab = prepare_lab(home, init_copy(home, workshop=True).settings.language)
os.environ |= lab.environment
options = lab.options | {"ServerApp.default_url": lab.first_url}
server = [sys.executable, "-P", "-m", "jupyterhub.singleuser"]
os.execv(sys.executable, server + [f"--{name}={value}" for name, value in options.items()])
