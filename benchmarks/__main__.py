"""Run every benchmark, or those that are named, and write their tables into docs/benchmarks.md.

Each runs in a process of its own, so that none is warmed or slowed by another. The page has a
pair of marks for each, between which its output goes. The README's ratios come from the page.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import HEADLINE
from ludens.runtime.outputs import write_atomically

ROOT = Path(__file__).resolve().parents[1]
PAGE, README = ROOT / "docs" / "benchmarks.md", ROOT / "README.md"
MARKED = re.compile(r"^<!-- (\w+) -->\n.*?^<!-- end -->$", re.MULTILINE | re.DOTALL)


def replace_marked(path: Path, name: str, content: str) -> None:
    def replaced(match: re.Match[str]) -> str:
        return f"<!-- {name} -->\n\n{content}\n\n<!-- end -->" if match[1] == name else match[0]

    write_atomically(path, MARKED.sub(replaced, path.read_text("utf-8")))


def headlines() -> str:
    rows = re.findall(HEADLINE.format("(.*)"), PAGE.read_text("utf-8"))
    head = "Job | Fastest peer | Times faster"
    return "\n".join(f"| {row} |" for row in [head, "--- | --- | --:", *rows])


def run(name: str, python: str) -> bool:
    print(f"Running {name}.", flush=True)
    # Start-up is timed as users have it, with byte code on disk.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    command = [python, "-c", f"from benchmarks.{name} import main; main()"]
    done = subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True)
    print(done.stdout, flush=True)
    if not done.returncode:
        replace_marked(PAGE, name, done.stdout.strip())
        replace_marked(README, "headlines", headlines())
    return not done.returncode


def main() -> None:
    names = MARKED.findall(PAGE.read_text("utf-8"))
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--regret-python", default=sys.executable, help="has the peers of regret")
    given = parser.parse_args()
    if unknown := set(given.names) - set(names):
        parser.error(f"unknown benchmarks: {', '.join(sorted(unknown))}")
    failed = [
        name
        for name in given.names or names
        if not run(name, given.regret_python if name == "regret" else sys.executable)
    ]
    if failed:
        sys.exit(f"These failed, and the page keeps their earlier tables: {', '.join(failed)}.")


main()
