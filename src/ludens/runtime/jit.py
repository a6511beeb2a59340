"""Kernels: loops that are written once, and run compiled or as plain Python.

Loading Numba takes about half a second, and a first compilation several. So a small job runs the
plain form, and a job of middling size runs it while another process fills the cache. The plain form
also takes arrays of Fractions.
"""

import sys
from collections.abc import Callable
from functools import cached_property, partial
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, cast, overload

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")

# A step is a line or two of a loop's body, or about half a microsecond of plain Python.
_FEW_STEPS = 300_000
_FEW_STEPS_ONCE_LOADED = 2_000
# The plain form cannot be stopped when the compiled one is ready, so one call must be shorter.
_STEPS_WHILE_COMPILING = 4_000_000
_STEPS_OF_LOADING = 1_000_000

_plain_steps = 0.0


def loaded() -> bool:
    """Whether this process has already paid for loading Numba."""
    return "numba.np.arraymath" in sys.modules  # Imported only to compile or load machine code.


def worth_loading(steps: float) -> bool:
    """Whether Numba is loaded, or these steps bring the plain ones so far to the cost of that."""
    global _plain_steps
    _plain_steps += steps
    return _plain_steps > _STEPS_OF_LOADING or loaded()


class Kernel(Generic[Arguments, Outcome]):
    """Call ``kernel.over(steps)(...)``. A bare call takes the compiled form, whatever the wait."""

    def __init__(
        self,
        function: Callable[Arguments, Outcome],
        inline: bool = False,
        reorder: bool = False,
        needs: tuple[str, ...] = (),
    ) -> None:
        self.function: Any = function
        self.inline, self.reorder, self.needs = inline, reorder, needs
        self.__module__, self.__doc__ = function.__module__, function.__doc__

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Outcome:
        return self.compiled(*arguments, **named)

    def __reduce__(self) -> str:
        return str(self.function.__name__)

    def over(self, steps: float) -> Callable[Arguments, Outcome]:
        """The form that suits a call of about so many steps. Both must give the same digits."""
        if steps <= _FEW_STEPS and (steps <= _FEW_STEPS_ONCE_LOADED or not worth_loading(steps)):
            return self.plain
        if steps > _STEPS_WHILE_COMPILING:
            return self.compiled

        def either(*arguments: Any) -> Any:
            compiled: Any = self.compiled
            form: Any = compiled if compiled.overloads or self.ready(*arguments) else self.plain
            return form(*arguments)

        return cast(Callable[Arguments, Outcome], either)

    def often(self, steps: float) -> Callable[Arguments, Outcome]:
        """As `over`, for very many calls with the same types. Once compiled, it asks no more."""
        is_ready = steps > _FEW_STEPS

        def either(*arguments: Any) -> Any:
            nonlocal is_ready
            is_ready = is_ready or (worth_loading(steps) and self.ready(*arguments))
            form: Any = self.compiled if is_ready else self.plain
            return form(*arguments)

        return cast(Callable[Arguments, Outcome], either)

    def ready(self, *arguments: Any) -> bool:
        """Whether a call would not wait for the compiler. If it would, compilation is started."""
        compiled: Any = self.compiled
        return bool(compiled.ready(arguments))

    @cached_property
    def plain(self) -> Callable[Arguments, Outcome]:
        return self._calling("plain")

    @cached_property
    def compiled(self) -> Callable[Arguments, Outcome]:
        from ludens.runtime.compiler import Compiled

        known = self.function.__globals__.values()
        modules = {each.__module__ for each in known if isinstance(each, Kernel)}
        others = modules - {self.__module__} | set(self.needs)
        return Compiled(self._calling("_callee"), self.inline, self.reorder, others)

    @cached_property
    def _callee(self) -> Callable[Arguments, Outcome]:
        """The form that other kernels call. A private one needs no cache of its own."""
        from ludens.runtime.compiler import callee

        if self.inline or self.function.__name__.startswith("_"):
            return callee(self._calling("_callee"), self.inline, self.reorder)
        return self.compiled

    def _calling(self, form: str) -> Callable[Arguments, Outcome]:
        """A copy of the function that calls a given form of each kernel that it uses."""
        own = self.function
        used = {name: own.__globals__.get(name) for name in own.__code__.co_names}
        forms = {name: getattr(each, form) for name, each in used.items() if type(each) is Kernel}
        copy = FunctionType(
            own.__code__, own.__globals__ | forms, own.__name__, own.__defaults__, own.__closure__
        )
        copy.__qualname__ = own.__qualname__
        return copy


@overload
def kernel(function: Callable[Arguments, Outcome], /) -> Kernel[Arguments, Outcome]: ...
@overload
def kernel(
    *, inline: bool = ..., reorder: bool = ..., needs: tuple[str, ...] = ...
) -> Callable[[Callable[Arguments, Outcome]], Kernel[Arguments, Outcome]]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Make a function a `Kernel`. Compiled, it runs without the interpreter lock.

    Args:
        inline: Paste the function into its callers.
        reorder: Let sums be regrouped and fused, so that they use vector instructions.
        needs: Modules that teach Numba functions which this one calls.
    """
    decorate: Any = partial(Kernel, **options)
    return decorate if function is None else decorate(function)
