import os
import subprocess
import sys

KERNEL = """
from ludens.runtime.jit import kernel
{}
@kernel
def {}():
    return {}
"""


def test_a_cached_kernel_notices_a_change_in_its_callee(tmp_path):
    caller = KERNEL.format("from inner_kernel import inner", "outer", "inner()")
    (tmp_path / "outer_kernel.py").write_text(caller)
    for number in 1, 22:
        (tmp_path / "inner_kernel.py").write_text(KERNEL.format("", "inner", number))
        command = [sys.executable, "-c", "import outer_kernel; print(outer_kernel.outer())"]
        assert int(subprocess.check_output(command, cwd=tmp_path)) == number


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes(64) + content[middle + 64 :]


def test_a_damaged_cache_heals_itself(tmp_path):
    """Each of four kernels has its files damaged in another way."""
    damage = {
        "empty": (".nbi", lambda content: b""),
        "cut": (".nbc", lambda content: content[:100]),
        "zeroed": (".nbc", flipped),
        "foreign": (".nbi", lambda content: b"not an index"),
    }
    (tmp_path / "four_kernel.py").write_text("".join(KERNEL.format("", n, 7) for n in damage))
    script = f"""if True:
        import four_kernel
        for kernel in map(vars(four_kernel).get, {list(damage)}):
            print(kernel(), len(kernel.compiled.stats.cache_hits))
    """

    def outcomes():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-c", script]
        printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        return set(printed.splitlines())

    assert outcomes() == {"7 0"}
    for name, (suffix, change) in damage.items():
        (file,) = tmp_path.rglob(f"*.{name}-*{suffix}")
        file.write_bytes(change(file.read_bytes()))
    assert outcomes() == {"7 0"}
    assert outcomes() == {"7 1"}


def test_a_cache_that_cannot_be_written_costs_only_time(monkeypatch):
    from ludens.runtime.jit import kernel

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    assert kernel(lambda: 7)() == 7


def test_a_first_run_works_plainly_while_another_process_compiles(tmp_path):
    source = KERNEL.format("", "quick", 7) + KERNEL.format("", "long", 8)
    (tmp_path / "two_kernel.py").write_text(source)
    script = """if True:
        from ludens.runtime.budget import Progress, limited
        from ludens.runtime.compiler import background
        from two_kernel import long, quick
        Progress.logged = True
        with limited():
            print(quick.over(10**6)(), len(quick.compiled.overloads), long.over(10**9)())
        for request in list(background.requests):
            background.wait(request)
    """
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    first, second = (
        subprocess.run(
            [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
        )
        for _ in range(2)
    )
    assert (first.stdout.split(), b"Compiling" in first.stderr) == ([b"7", b"0", b"8"], True)
    assert (second.stdout.split(), b"Compiling" in second.stderr) == ([b"7", b"1", b"8"], False)
