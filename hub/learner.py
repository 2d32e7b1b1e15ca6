"""A learner's server: a workshop copy in their home, with the kernel of `tool-choice start`."""

import os
import sys
from pathlib import Path

from grader.language import LANGUAGE_VARIABLE
from grader.store.files import STATE
from grader.workspace.init import init_copy
from grader.workspace.lab import _first_page, _write_kernel, _write_preferences

home = Path.home()
jupyter = home / STATE / "jupyter"
language = init_copy(home, workshop=True).settings.language
_write_kernel(jupyter)
_write_preferences(jupyter / "settings", language)
os.environ |= {"JUPYTER_PATH": str(jupyter), LANGUAGE_VARIABLE: language}
options = {
    "ServerApp.root_dir": home,
    "ServerApp.allow_root": True,  # For a trial with one account.
    "ServerApp.default_url": f"/lab/tree/{_first_page(home)}.ipynb",
    "LabApp.user_settings_dir": jupyter / "settings",
    "LabApp.extension_manager": "readonly",
    "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
}
server = [sys.executable, "-P", "-m", "jupyterhub.singleuser"]
os.execv(sys.executable, server + [f"--{name}={value}" for name, value in options.items()])
