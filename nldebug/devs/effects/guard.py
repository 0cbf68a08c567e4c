"""Evaluating something so that it leaves the model as it was."""

import gc
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from types import CodeType, FunctionType, GeneratorType, LazyImportType, MethodType
from typing import Any

from nldebug.devs.effects import calls
from nldebug.devs.effects.caches import ReadOnlyCaches, is_cached
from nldebug.devs.effects.footprint import Change, Footprint
from nldebug.devs.effects.hooks import HOOKS, INERT, PASSIVE, current
from nldebug.devs.effects.implicit import ImplicitFunctions
from nldebug.devs.effects.plain_hooks import WITH_OPERATORS, WITHOUT_OPERATORS, NeedsGuard
from nldebug.devs.effects.protocols import Compiled, Host
from nldebug.devs.effects.swapping import Swaps
from nldebug.devs.history import side_effects
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.loading.imports import Modules
from nldebug.errors import HasEffects


class _Refusal(BaseException):
    """Ends an evaluation before it does what could not be undone. The model cannot catch it."""


class Guard:
    """Watches expressions for one load of a model. Its `before_` methods serve the hooks."""

    def __init__(self, host: Host, kernel: Kernel, modules: Modules, names: dict[str, Any]) -> None:
        self.is_disturbed = False
        """An expression has changed the state, and only going back restores it."""
        self._is_suspended = False
        self._plain_code: dict[Compiled, CodeType | None] = {}
        """None for an expression that is known to need watching."""
        self._host = host
        self._modules = modules
        self._roots = [kernel, names]
        self._revision = -1
        self._hidden_state = host.hidden_state(modules)
        self._loaded = 0
        self._implicit = ImplicitFunctions((), self._hidden_state)
        # The rest lasts for one evaluation.
        self._is_busy = False
        self._has_operators = False
        self._has_implicit = False
        self._swaps = Swaps(modules)
        self._caches = ReadOnlyCaches()
        self._footprint: Footprint | None = None
        self._new: set[int] = set()
        self._cleanups: list[Callable[[], None]] = []
        self._refusal: str | None = None
        self._change: Change | None = None

    def evaluate(self, expression: Compiled, names: dict[str, Any]) -> Any:
        """Raises HasEffects if it changes the model, unless it is part of a task done only once."""
        if self._revision != self._modules.revision:
            self._scan_classes()
        if expression not in self._plain_code:
            self._plain_code[expression] = self._first_try(expression, names)
        if (code := self._plain_code[expression]) is not None:
            try:
                return eval(code, names)
            except NeedsGuard:
                self._plain_code[expression] = None
        if self._is_suspended:
            put_back = self._host.borrow_randomness()
            try:
                return eval(expression.code_without_hooks, names)
            finally:
                put_back()
        task = partial(eval, expression.code(HOOKS), names)
        return self.run(task, expression.quoted, expression.attributes, once=False)

    def run[T](
        self, task: Callable[[], T], text: str, attributes: Collection[str], *, once: bool
    ) -> T:
        """Do a task that evaluates `text` with instrumented code, which reads these attributes.

        A change is undone. It is also refused, unless the task is done only `once`.
        """
        if self._is_suspended:
            return task()
        if self._revision != self._modules.revision:
            self._scan_classes()
        is_nested = current.guard is self
        try:
            try:
                current.guard = self
                implicit = self._implicit
                if implicit.by_attribute or implicit.for_any_attribute:
                    self._instrument_attributes(attributes)
                return task()
            finally:
                if not is_nested:
                    current.guard = None
                    if self._is_busy or self._revision != self._modules.revision:
                        self._finish(text, once)
        except BaseException:
            if not is_nested:
                current.guard = None
                if self._is_busy:  # A halt came as the task ended.
                    self._finish(text, once)
            raise

    def show[T](self, task: Callable[[], T], text: str = "Showing a value") -> T:
        """Do a task of our own that shows or copies values, and so may run their operators."""

        def with_operators() -> T:
            self.instrument_operators()
            return task()

        return self.run(with_operators, text, (), once=True)

    @property
    def has_operators(self) -> bool:
        """Whether showing a value may run code of the model's."""
        implicit = self._implicit
        is_stale = self._revision != self._modules.revision
        return is_stale or bool(implicit.operators or implicit.for_any_attribute)

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """For a god event, which is meant to change things, even the model's classes."""
        self._is_suspended = True
        self._revision = -1
        try:
            yield
        finally:
            self._is_suspended = False
            self._revision = -1

    def before_call(self, function: Any) -> Any:
        """The function itself if it reports its effects, or else one that does so for it."""
        plain = function.__func__ if type(function) is MethodType else function
        if type(plain) is FunctionType:
            if self._instrument(plain) or calls.is_kernels_reader(plain):
                return function
        elif id(function) in calls.READERS:
            return partial(self._call_reader, function)
        elif calls.is_method_of_plain_data(function):
            self.instrument_operators()
            call = self._call_reader if calls.only_reads(function) else self._call_mutator
            return partial(call, function)
        elif function is getattr or function is hasattr:
            self.instrument_implicit()
            return function
        elif function is eval or function is exec:  # They need their caller's frame.
            self._save_everything()
            return function
        elif is_cached(function):
            return self._without_filling(function)
        return partial(self._call_library, function)

    def before_reading(self, value: Any) -> None:
        kind = type(value)
        if kind is GeneratorType and _is_instrumented(value.gi_code):
            return
        self.instrument_operators()
        if kind is GeneratorType and self._modules.files.has_code(value.gi_code.co_filename):
            if value.gi_frame is not None:  # It has begun with its own code, and goes on with that.
                self._before_lasting_change(value)
                self._save_everything()
        elif isinstance(value, defaultdict):
            self._ensure_footprint().save(value)
            if id(value.default_factory) not in INERT | calls.READERS:
                self._explore([value.default_factory])
        elif kind.__module__ == "builtins" and hasattr(kind, "__next__"):
            self._before_iterating(value)
        elif not isinstance(value, type) and not calls.is_passive(kind):
            self._explore([value])

    def before_writing(self, value: Any) -> None:
        self.instrument_operators()
        if isinstance(value, set):
            self._before_lasting_change(value)
        self._ensure_footprint().save(value)
        HOOKS.source(value)  # To set a part, a library may change any other.

    def note_new(self, value: Any) -> None:
        self._is_busy = True
        self._new.add(id(value))

    def instrument_operators(self) -> None:
        if self._implicit.operators and not self._has_operators:
            self._has_operators = True
            self._is_busy = True
            for function in self._implicit.operators:
                self._prepare(function)

    def instrument_implicit(self) -> None:
        if not self._has_implicit:
            self._has_implicit = True
            self._is_busy = True
            self.instrument_operators()
            self._instrument_attributes(self._implicit.by_attribute)

    def _first_try(self, expression: Compiled, names: dict[str, Any]) -> CodeType | None:
        """Code that gives up before it could change anything, if there can be such code."""
        implicit = self._implicit
        if self._is_suspended or expression.may_give_code or implicit.for_any_attribute:
            return None
        if implicit.by_attribute.keys() & expression.attributes:
            return None
        if LazyImportType in map(type, names.values()):
            return None
        return expression.code(WITH_OPERATORS if implicit.operators else WITHOUT_OPERATORS)

    def _scan_classes(self) -> None:
        self._plain_code = {}
        self._hidden_state = self._host.hidden_state(self._modules)
        self._implicit = ImplicitFunctions(self._modules.classes, self._hidden_state)
        self._revision = self._modules.revision
        self._loaded = len(self._modules.loaded())

    def _instrument_attributes(self, names: Collection[str]) -> None:
        implicit = self._implicit
        for function in implicit.for_any_attribute:
            self._prepare(function)
        for name in implicit.by_attribute.keys() & names:
            for accessor in implicit.by_attribute[name]:
                self._prepare(accessor)

    def _prepare(self, function: Any) -> None:
        """For a function that will be called with no hook before it."""
        if isinstance(function, cached_property):
            self._is_busy = True
            self._swaps.report_filling(function)
        elif isinstance(function, property):
            if is_cached(function.fget):
                self._swaps.swap_getter(function, self._without_filling(function.fget))
        elif type(function) is not FunctionType or not self._instrument(function):
            self._explore([function])

    def _instrument(self, function: FunctionType) -> bool:
        """Have it run as its copy until the evaluation ends. False if it has none."""
        code = function.__code__
        if _is_instrumented(code):
            return True
        if (copy := self._swaps.copy_of(code)) is None:
            return False
        self._is_busy = True
        self._swaps.swap(function, "__code__", copy.code)
        if copy.sets_globals:
            self._ensure_footprint().save(function.__globals__)
        if copy.sets_cells:
            for cell in function.__closure__ or ():
                self._ensure_footprint().save(cell)
        self.instrument_operators()
        if self._implicit.by_attribute:
            self._instrument_attributes(copy.names)
        return True

    def _without_filling(self, function: Any) -> Any:
        """What to call in place of a function that has a cache."""
        self._is_busy = True
        self.instrument_operators()  # A look-up hashes the arguments.
        return self._caches.substitute(function)

    def _call_reader(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        for value in (*arguments, *keywords.values()):
            if type(value) in PASSIVE:
                continue
            if not callable(value):
                self.before_reading(value)
            elif not self._reports_effects(value):
                return self._call_library(function, *arguments, **keywords)
        result = function(*arguments, **keywords)
        if type(result) is set and (
            function is set or type(getattr(function, "__self__", 0)) is set
        ):
            self.note_new(result)
        return result

    def _call_mutator(self, method: Any, /, *arguments: Any, **keywords: Any) -> Any:
        owner = method.__self__
        adds_to_set = isinstance(owner, set) and method.__name__ == "add"
        if not (adds_to_set and owner.issuperset(arguments)):
            self.before_writing(owner)
        return self._call_reader(method, *arguments, **keywords)

    def _call_library(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        values = [*arguments, *keywords.values()]
        if calls.writes_to_file(function, values):
            self._refuse("writes to a file")
        for value in (getattr(function, "__self__", None), *values):
            if type(value) is GeneratorType:
                self.before_reading(value)
        self._explore([function, *(each for each in values if not _is_own_generator(each))])
        passed = {name: self._passed(value) for name, value in keywords.items()}
        return function(*map(self._passed, arguments), **passed)

    def _passed(self, value: Any) -> Any:
        """What a generator yields to a library is as much at risk as an argument."""
        if _is_own_generator(value):
            return self._exploring(value)
        if is_cached(value):
            return self._without_filling(value)
        return value

    def _exploring(self, items: Iterator[Any]) -> Iterator[Any]:
        for item in items:
            if current.guard is self:
                self._explore([item])
            yield item

    def _before_iterating(self, iterator: Any) -> None:
        """One of Python's own, such as a `zip`. It may hold others, and a function."""
        self._ensure_footprint().save(iterator)
        for referent in gc.get_referents(iterator):
            for value in referent if type(referent) is tuple else [referent]:
                if type(value) in PASSIVE or value is type(iterator):
                    continue
                if callable(value) and not self._reports_effects(value):
                    self._explore([iterator])
                elif hasattr(type(value), "__next__"):
                    self.before_reading(value)

    def _reports_effects(self, function: Any) -> bool:
        plain = function.__func__ if type(function) is MethodType else function
        return id(plain) in INERT or (type(plain) is FunctionType and self._instrument(plain))

    def _explore(self, starts: list[Any]) -> None:
        self._prepare_for_unhooked_code()
        self._ensure_footprint().explore(starts, self._is_covered)

    def _is_covered(self, function: FunctionType) -> bool:
        if self._instrument(function) or calls.is_kernels_reader(function):
            return True
        file = function.__code__.co_filename
        has_no_copy = file in ("<do>", "<expression>") or self._modules.files.has_code(file)
        if has_no_copy or calls.is_kernels(function):
            self._save_everything()
        return False

    def _save_everything(self) -> None:
        self._prepare_for_unhooked_code()
        self._ensure_footprint().save_everything()

    def _prepare_for_unhooked_code(self) -> None:
        """Code that has no hooks may draw from the global generators, or open a file."""
        if not self._cleanups:
            self._is_busy = True
            self._cleanups.append(self._host.borrow_randomness())
            side_effects.listen()
            self._cleanups.append(
                partial(
                    side_effects.effect_listener.reset,
                    side_effects.effect_listener.set(self._on_side_effect),
                )
            )
            self.instrument_implicit()

    def _on_side_effect(self, text: str, has_effect: bool) -> None:
        if has_effect:
            self._refuse(text)

    def _ensure_footprint(self) -> Footprint:
        if self._footprint is None:
            self._is_busy = True
            self._footprint = Footprint(self._hidden_state, [*self._roots, *self._modules.loaded()])
        return self._footprint

    def _before_lasting_change(self, value: Any) -> None:
        if id(value) in self._new or self._host.can_replay():
            return
        if self._ensure_footprint().is_state(value):
            place = self._ensure_footprint().place_of(value)
            self._refuse(f"would change the model, in {place}, and that cannot be undone")
        self.note_new(value)

    def _refuse(self, reason: str) -> None:
        self._is_busy = True
        self._refusal = reason
        raise _Refusal

    def _finish(self, text: str, once: bool) -> None:
        if self._footprint is None and not self._cleanups:
            self._restore()  # A halt cannot do harm here, as this can be done again.
        else:
            self._host.unhalted(self._restore)
        refusal = self._refusal
        change = self._change
        self._refusal = None
        self._change = None
        if refusal is not None:
            raise HasEffects(f"{text} {refusal}. Use do for that.") from None
        if change is None:
            return
        what = f"{text} changes the model, in {change.place}"
        if not change.is_undone and not self._host.can_replay():
            raise HasEffects(f"{what}, and that cannot be undone here.") from None
        if not once:
            raise HasEffects(f"{what}, so it cannot be asked at every step.") from None

    def _restore(self) -> None:
        self._swaps.restore()
        self._caches.clear()
        while self._cleanups:
            self._cleanups.pop()()
        if self._footprint is not None:
            self._change = self._footprint.undo()
            self._footprint = None
        if self._revision != self._modules.revision:
            if self._loaded != len(self._modules.loaded()):
                self._change = Change("the modules that it has imported", is_undone=False)
            self._scan_classes()
        if self._change is not None and not self._change.is_undone:
            self.is_disturbed = True
        self._new.clear()
        self._is_busy = False
        self._has_operators = False
        self._has_implicit = False


def _is_instrumented(code: CodeType) -> bool:
    constants = code.co_consts
    return bool(constants) and constants[-1] is HOOKS


def _is_own_generator(value: Any) -> bool:
    return type(value) is GeneratorType and _is_instrumented(value.gi_code)
