"""Print what ludens requires, for pip: ``python -m scripts.requirements [lowest]``."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
if sys.argv[1:] == ["lowest"]:
    extras = [own for name, own in project["optional-dependencies"].items() if name != "dev"]
    required = [
        each.replace(">=", "==") for own in (project["dependencies"], *extras) for each in own
    ]
else:
    required = project["dependencies"]
print(*required, sep="\n")
