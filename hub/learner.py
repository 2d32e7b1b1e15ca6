"""A learner's server: what `tool-choice start` runs, on a workshop copy in their home folder.

jupyter_server_config.json, beside this file, hands its log-in over to the hub.
"""

import os
from pathlib import Path
from urllib.parse import urlsplit

from grader.workspace.init import init_copy
from grader.workspace.lab import open_lab

os.environ["JUPYTER_CONFIG_PATH"] = str(Path(__file__).parent)
language = init_copy(Path.home(), workshop=True).settings.language
port = urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"]).port
assert port
open_lab(Path.home(), language, port, browser=False)
