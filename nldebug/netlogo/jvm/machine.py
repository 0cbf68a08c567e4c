"""The process's one Java virtual machine, and workspaces in it."""

import atexit
import faulthandler
import locale
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import jpype
import jpype.config
import pynetlogo

from nldebug import gc_policy
from nldebug.errors import BadInput
from nldebug.netlogo.jvm.bytecode import extend_classes
from nldebug.netlogo.jvm.installations import Installation, Unusable, how_to_get_java

_OPTIONS = [
    "-Xrs",  # Ctrl-C belongs to Python.
    # Else Java cuts the main thread's stack to 1 MB, and Python, which counts on all of it to free
    # a deeply nested value, crashes. Java's own threads keep their usual size.
    "-XX:ThreadStackSize=0",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",  # A worker that is killed would leave its file in /tmp.
    "-XX:MaxRAMPercentage=50",  # As NetLogo's own launcher has it.
    "-XX:+DisplayVMOutputToStderr",
    "-Djava.awt.headless=true",
    "-Dnetlogo.libraries.disabled=true",  # Else NetLogo downloads its list of extensions.
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
]
_HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")
_LOCK = threading.Lock()
_COMPILING = threading.Lock()
_running: tuple[Installation, bool] | None = None
_damaged: Installation | None = None
"""The installation that Java was started for, if its classes then did not load."""


@cache
def java(name: str) -> Any:
    return jpype.JClass(name)


@cache
def scala_object(name: str) -> Any:
    return java(f"{name}$").class_.getField("MODULE$").get(None)


def scala_list(iterable: Any) -> list[Any]:
    iterator = iterable.iterator()
    items = []
    while iterator.hasNext():
        items.append(iterator.next())
    return items


def scala_values(mapping: Any) -> list[Any]:
    return [pair.productElement(1) for pair in scala_list(mapping)]


def member(owner: Any, name: str) -> Any:
    """What is a field in one version of NetLogo is a method in another, or both."""
    found = getattr(owner, name)
    return found() if isinstance(found, jpype.JMethod) else found


def private_field(owner: Any, name: str) -> Any:
    field = owner.getClass().getDeclaredField(name)
    field.setAccessible(True)
    return field


class CapturedStream:
    """A Java print stream whose text is collected, so that none of it reaches the terminal."""

    def __init__(self) -> None:
        self._bytes = java("java.io.ByteArrayOutputStream")()
        self.stream = java("java.io.PrintStream")(self._bytes, False, "UTF-8")

    def take(self) -> str:
        if not self._bytes.size():
            return ""
        with jpype.synchronized(self.stream):
            text = str(self._bytes.toString("UTF-8"))
            self._bytes.reset()
        return text


@cache
def system_streams() -> CapturedStream:
    """What NetLogo and its extensions write to Java's standard output and error."""
    printed = CapturedStream()
    java("java.lang.System").setOut(printed.stream)
    java("java.lang.System").setErr(printed.stream)
    return printed


@contextmanager
def compiling(*, generate: bool) -> Iterator[None]:
    """Generated code runs faster, but takes longer to make than most questions take to answer.

    The switch is one for the whole process.
    """
    with _COMPILING:
        java("java.lang.System").setProperty("org.nlogo.noGenerator", str(not generate).lower())
        try:
            yield
        finally:
            java("java.lang.System").clearProperty("org.nlogo.noGenerator")


def use_system_loader() -> None:
    """NetLogo's code generator needs this of every thread that compiles."""
    loader = java("java.lang.ClassLoader").getSystemClassLoader()
    java("java.lang.Thread").currentThread().setContextClassLoader(loader)


def new_workspace(installation: Installation, is_3d: bool) -> tuple[Any, CapturedStream]:
    """An empty headless workspace, and what its model will print."""
    global _damaged
    with _LOCK:
        if _damaged:
            raise Unusable(
                f"Java has started for {_damaged}, which is damaged, and cannot restart."
            )
        is_first = _running is None
        _start(installation, is_3d)
        # NetLogo's threads inherit this, and so never hold up Python's exit.
        java("java.lang.Thread").attachAsDaemon()
        use_system_loader()
        system_streams()
        if not is_first:
            return _linked_workspace(installation, is_3d)
        try:
            extend_classes()
            return _linked_workspace(installation, is_3d)
        except (jpype.JException, TypeError) as error:  # JPype's error for a missing class.
            _damaged = installation
            raise Unusable(f"Its classes did not load ({error}). Install it again.") from None


def _linked_workspace(installation: Installation, is_3d: bool) -> tuple[Any, CapturedStream]:
    printed = CapturedStream()
    links = []

    def link() -> None:
        home = str(installation.extensions.parent)
        links.append(pynetlogo.NetLogoLink(thd=is_3d, netlogo_home=home, jvm_path=home).link)

    # A model prints through Scala's console, which a new job thread inherits from its maker.
    thunk = jpype.JProxy("scala.Function0", dict={"apply": link})
    scala_object("scala.Console").withOut(printed.stream, thunk)
    return private_field(links[0], "workspace").get(links[0]), printed


def _start(installation: Installation, is_3d: bool) -> None:
    global _running
    if _running is not None:
        if (_running[0].jar.resolve(), _running[1]) != (installation.jar.resolve(), is_3d):
            raise BadInput(
                f"This process already runs {_name(*_running)}, and Java cannot restart. "
                f"Use another process for {_name(installation, is_3d)}."
            )
        return
    if jpype.isJVMStarted():
        raise BadInput("Something else has already started Java in this process.")
    link_jar = Path(pynetlogo.__file__).parent / "java" / "netlogolink.jar"
    jars = dict.fromkeys(
        [installation.jar, *sorted(installation.jar.parent.glob("*.jar")), link_jar]
    )
    options = [
        *_OPTIONS,
        f"-Dorg.nlogo.is3d={str(is_3d).lower()}",
        f"-Dnetlogo.extensions.dir={installation.extensions}",
        *os.environ.get("NLDEBUG_JAVA_OPTIONS", "").split(),
    ]
    if locale.getencoding() == "ANSI_X3.4-1968":
        # In Linux's C locale, Python takes file names to be UTF-8. Java would take ASCII.
        os.environ["LC_ALL"] = "C.UTF-8"
    with suppress(OSError):
        if "[madvise]" in _HUGE_PAGES.read_text():  # Elsewhere it is needless, or Java warns.
            options.append("-XX:+UseTransparentHugePages")
    # Java needs its own handler of SIGSEGV. Disabling this later, as pytest does, would remove it.
    faulthandler.disable()
    faults = []
    for runtime in installation.usable_javas():
        try:
            jpype.startJVM(*options, jvmpath=str(runtime.library), classpath=list(map(str, jars)))
        except (OSError, RuntimeError, jpype.JVMNotSupportedException) as fault:
            faults.append(f"{runtime.library}: {fault}")
            continue
        _running = installation, is_3d
        java("java.lang.Thread").detach()  # Else Java, at exit, would wait for this thread.
        atexit.register(_never_wait_at_exit)
        # JPype follows each of Java's collections with a full one in Python, which stops the
        # debugger for as long as it takes to walk over everything that has been imported.
        gc_policy.freeze()
        return
    raise Unusable("\n  ".join([f"Java did not start. {how_to_get_java()}", *faults]))


def _never_wait_at_exit() -> None:
    """JPype ends Java in order, which waits for any thread that an extension left running."""
    thread = java("java.lang.Thread")
    others = set(thread.getAllStackTraces().keySet()) - {thread.currentThread()}
    is_daemon = thread.class_.getMethod("isDaemon")  # JPype hides an anonymous class's base.
    if not all(is_daemon.invoke(other) for other in others):
        jpype.config.destroy_jvm = jpype.config.free_resources = False


def _name(installation: Installation, is_3d: bool) -> str:
    return f"{installation}{' (3D)' if is_3d else ''}"
