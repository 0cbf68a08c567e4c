"""Finding NetLogo, and a Java that can run it, without starting either."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
lazy from zipfile import BadZipFile, ZipFile

from nldebug.errors import BadInput
from nldebug.netlogo.jvm.processors import own_processor, processors

OLDEST = (6, 2)
NEWEST = (7, 0)
HOW_TO_INSTALL = (
    "Install NetLogo 6.2 to 7.0 from https://www.netlogo.org; if it is in an unusual place, "
    "name its folder with --netlogo-home or NETLOGO_HOME."
)
_JAR_FOLDERS = ("lib/app", "app", "Java")
_RUNTIME_FOLDERS = ("lib/runtime", "runtime", "JRE")
_JVM_LIBRARIES = (
    "Contents/MacOS/libjli.dylib",
    "lib/libjli.dylib",
    "lib/server/libjvm.so",
    "lib/*/server/libjvm.so",
    "bin/server/jvm.dll",
    "bin/client/jvm.dll",
)
_JPYPE_NEEDS_JAVA = 11
_NEEDED_HEADLESS = re.compile("scala|asm|parboiled|shapeless|pico|config|codec|fastutil|json|zip4j")
"""The names of jars. NetLogo's manifest also lists those that only its window uses."""


class Unusable(BadInput):
    """An installation looked sound, but did not start."""


@dataclass(frozen=True)
class Java:
    """A Java runtime on this computer."""

    home: Path
    library: Path
    version: int | None
    """None when the runtime does not say."""

    def __str__(self) -> str:
        return f"Java {self.version or '(version not stated)'} in {self.home}"

    def problem(self, oldest: int) -> str | None:
        built_for = processors(self.library)
        if built_for and own_processor() not in (*built_for, None):
            return f"is built for {' and '.join(built_for)}, and Python for {own_processor()}"
        if self.version and self.version < oldest:
            return "is too old"
        return None


@dataclass(frozen=True)
class Installation:
    """A copy of NetLogo on this computer."""

    home: Path
    jar: Path
    version: tuple[int, ...]

    def __str__(self) -> str:
        return f"NetLogo {self.version_text} in {self.home}"

    @property
    def version_text(self) -> str:
        return ".".join(map(str, self.version))

    @property
    def extensions(self) -> Path:
        beside_jars = self.jar.parent / "extensions"
        return beside_jars if beside_jars.is_dir() else self.home / "extensions"

    @property
    def java_needed(self) -> int:
        return 17 if self.version >= (7,) else _JPYPE_NEEDS_JAVA

    def javas(self) -> Iterator[Java]:
        """Every Java in sight, the bundled one first."""
        homes = [self.home / folder for folder in _RUNTIME_FOLDERS]
        homes += [Path(named)] if (named := os.environ.get("JAVA_HOME")) else []
        homes += [Path(on_path).resolve().parents[1]] if (on_path := shutil.which("java")) else []
        homes += sorted(Path("/Library/Java/JavaVirtualMachines").glob("*"), reverse=True)
        return filter(None, map(_java_in, homes))

    def usable_javas(self) -> list[Java]:
        return [java for java in self.javas() if not java.problem(self.java_needed)]

    def unusable_javas(self) -> list[str]:
        """Each with the reason."""
        problems = {java: java.problem(self.java_needed) for java in self.javas()}
        return [f"{java}, which {problem}" for java, problem in problems.items() if problem]

    def problem(self) -> str | None:
        if not OLDEST <= self.version[:2] <= NEWEST:
            return "nldebug works with NetLogo 6.2 to 7.0."
        if not self.usable_javas():
            return (
                f"It needs Java {self.java_needed} or later to run under Python, and found "
                f"{'; '.join(self.unusable_javas()) or 'none'}. {how_to_get_java()}"
            )
        try:
            needed = filter(_NEEDED_HEADLESS.search, _class_path(self.jar))
        except (OSError, KeyError, BadZipFile) as error:
            return f"{self.jar.name} cannot be read ({error}). Install it again."
        if missing := [name for name in needed if not (self.jar.parent / name).is_file()]:
            return f"It lacks {', '.join(missing)} in {self.jar.parent}. Install it again."
        return None


@dataclass(frozen=True)
class Choice:
    """The installation for a model file, if there is one."""

    installation: Installation | None
    passed_over: list[str]
    """Why each installation that would have been preferred cannot be used."""
    other_versions: list[str]
    """The installations that are not of the version that was asked for."""

    @property
    def refusal(self) -> BadInput:
        reasons = "\n".join([*self.passed_over, *self.other_versions])
        return BadInput(reasons or f"No NetLogo was found. {HOW_TO_INSTALL}")


def how_to_get_java() -> str:
    return f"Install Java 17 for {own_processor() or 'this processor'}, and set JAVA_HOME to it."


def named_home(option: Path | None) -> Path | None:
    named = option or os.environ.get("NETLOGO_HOME")
    return Path(named).expanduser() if named else None


def is_version(version: str, wanted: str | None) -> bool:
    """`6` and `6.4` both fit 6.4.0."""
    return wanted is None or f"{version}.".startswith(f"{wanted}.")


def choose(option: Path | None, is_xml: bool, wanted: str | None = None) -> Installation:
    """The installation for a model file. Raises BadInput, with the reason, if there is none."""
    choice = consider(option, is_xml, wanted, {})
    if choice.installation is None:
        raise choice.refusal
    return choice.installation


def consider(
    option: Path | None, is_xml: bool, wanted: str | None, failed: Mapping[Installation, str]
) -> Choice:
    """`failed` has the installations that were tried and did not start, with the reasons."""
    if home := named_home(option):
        if not (named := installation_in(home)):
            raise BadInput(f"There is no NetLogo in {home}: it has no app/netlogo-VERSION.jar.")
        candidates = [named]
    else:
        candidates = find_installations()
    passed_over: list[str] = []
    other_versions: list[str] = []
    # A version from the file's own major line gives the run that its author saw.
    candidates.sort(key=lambda each: each.version[0] != (7 if is_xml else 6))
    for each in candidates:
        if not is_version(each.version_text, wanted):
            other_versions.append(f"{each} cannot be used. NetLogo {wanted} was asked for.")
        elif is_xml and each.version < (7,):
            passed_over.append(f"{each} cannot be used. A .nlogox file needs NetLogo 7.")
        elif problem := failed.get(each) or each.problem():
            passed_over.append(f"{each} cannot be used. {problem}")
        else:
            return Choice(each, passed_over, other_versions)
    return Choice(None, passed_over, other_versions)


def find_installations() -> list[Installation]:
    """Newest first."""
    homes = []
    for folder in search_folders():
        with suppress(OSError):
            homes += [home for home in folder.iterdir() if home.name.lower().startswith("netlogo")]
    if "NLDEBUG_SEARCH_PATH" not in os.environ:
        for program in filter(None, map(shutil.which, ["netlogo-headless.sh", "NetLogo"])):
            homes += Path(program).resolve().parents[:2]
    found = {each.jar.resolve(): each for each in map(installation_in, homes) if each}
    return sorted(found.values(), key=lambda each: each.version, reverse=True)


def search_folders() -> list[Path]:
    if (listed := os.environ.get("NLDEBUG_SEARCH_PATH")) is not None:
        return [Path(folder) for folder in listed.split(os.pathsep) if folder]
    if sys.platform == "win32":
        variables = ["ProgramW6432", "ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"]
        shared = [os.environ[name] for name in variables if name in os.environ]
    else:
        shared = ["/Applications", "/opt", "/usr/local", "/usr/local/lib", "/usr/share", "/usr/lib"]
    personal = ["", "Applications", "opt", ".local/share", ".local/opt", "Downloads", "Desktop"]
    return [*map(Path, shared), *(Path("~", folder).expanduser() for folder in personal)]


def installation_in(home: Path) -> Installation | None:
    with suppress(OSError):
        for jar in (jar for folder in _JAR_FOLDERS for jar in sorted(home.glob(f"{folder}/*.jar"))):
            if match := re.match(r"netlogo-(\d+)\.(\d+)(?:\.(\d+))?", jar.name.lower()):
                version = tuple(int(part or 0) for part in match.groups())
                return Installation(home.absolute(), jar.absolute(), version)
    return None


@cache
def _class_path(jar: Path) -> list[str]:
    """The jars that a jar's manifest names."""
    with ZipFile(jar) as archive:
        manifest = archive.read("META-INF/MANIFEST.MF").decode()
    listed = re.search("(?m)^Class-Path:(.*)", re.sub(r"\r?\n ", "", manifest))
    return listed[1].split() if listed else []


def _java_in(home: Path) -> Java | None:
    library = next((found for pattern in _JVM_LIBRARIES for found in home.glob(pattern)), None)
    if library is None:
        return None
    for release in (home / "release", home / "Contents/Home/release"):
        with suppress(OSError):
            stated = release.read_text(encoding="latin-1")
            if match := re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', stated):
                return Java(home, library, int(match[1]))
    # Only Java 8 and older have rt.jar.
    return Java(home, library, 8 if any(home.glob("**/lib/rt.jar")) else None)
