"""Every limit that refuses a job does so in a process with little memory and time.

The cases of a module in `ludens.runtime.limits` are in the module of the same name here.
"""

import pkgutil
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context

import pytest

from ludens.runtime import limits

pytest.importorskip("resource")
from tests.refusals import capped

REFUSING = [
    (module.name, name)
    for module in pkgutil.iter_modules(limits.__path__)
    for name, limit in vars(import_module(f"{limits.__name__}.{module.name}")).items()
    if isinstance(limit, limits.Limit) and not limit.instead
]


@pytest.fixture(scope="session")
def process():
    with ProcessPoolExecutor(1, get_context("spawn"), capped.cap_memory) as pool:
        yield pool


@pytest.mark.parametrize(("topic", "name"), REFUSING)
def test_a_job_past_the_limit_is_refused(process, topic, name, tmp_path):
    _, fragment = import_module(f"tests.refusals.{topic}").CASES[name]
    message = process.submit(capped.message, topic, name, tmp_path).result()
    assert fragment in (message or "")


def test_the_cap_on_memory_holds(process):
    with pytest.raises(MemoryError):
        process.submit(bytearray, capped.BYTES).result()
