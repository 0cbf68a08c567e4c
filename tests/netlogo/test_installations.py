"""Finding installations. The folders here have NetLogo's layouts, but nothing in them is run."""

import os
import struct
import zipfile
from contextlib import suppress

import pytest

import nldebug
from nldebug import BadInput, Notice, Unsupported
from nldebug.netlogo.jvm.installations import choose, find_installations
from nldebug.netlogo.jvm.processors import own_processor
from tests.modelling import write_model

LAYOUTS = {
    "linux": ("6.4.0", "lib/app", "lib/runtime/lib/server/libjvm.so", "extensions"),
    "macos": ("7.0.4", "app", "runtime/Contents/MacOS/libjli.dylib", "extensions"),
    "windows": ("6.3.0", "app", "runtime/bin/server/jvm.dll", "extensions"),
    "linux 6.2": ("6.2.2", "app", "runtime/lib/amd64/server/libjvm.so", "app/extensions"),
    "macos 6.2": ("6.2.2", "Java", "JRE/Contents/MacOS/libjli.dylib", "extensions"),
}


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    (folder := tmp_path / "programs").mkdir()
    monkeypatch.setenv("NLDEBUG_SEARCH_PATH", str(folder))
    monkeypatch.setenv("PATH", "")
    for name in ("JAVA_HOME", "NETLOGO_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


def write_jar(path, manifest):
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", manifest)


def lay_out(programs, layout, java="17.0.8"):
    version, jars, jvm, extensions = LAYOUTS[layout]
    home = programs / f"NetLogo {version}"
    for file in (f"{jars}/netlogo-{version}.jar", f"{jars}/netlogo-mac-app.jar", jvm):
        (home / file).parent.mkdir(parents=True, exist_ok=True)
        (home / file).touch()
    write_jar(home / jars / f"netlogo-{version}.jar", "Class-Path: jogl.jar\n")
    (home / extensions).mkdir()
    runtime = home / ("lib/runtime" if jvm.startswith("lib/") else jvm.partition("/")[0])
    (runtime / "release").write_text(f'JAVA_VERSION="{java}"')
    return home


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_found_with_its_java_and_extensions(programs, layout):
    home = lay_out(programs, layout)
    version, _, jvm, extensions = LAYOUTS[layout]
    (found,) = find_installations()
    assert (found.version_text, found.extensions) == (version, home / extensions)
    assert found.usable_javas()[0].library == home / jvm


def test_each_format_prefers_its_own_netlogo(programs, monkeypatch):
    seven, _, six = (lay_out(programs, layout) for layout in ("macos", "windows", "linux"))
    assert (choose(None, False).home, choose(None, True).home) == (six, seven)
    assert choose(None, False, "6.3").version == (6, 3, 0)
    monkeypatch.setenv("NETLOGO_HOME", str(seven))
    assert choose(None, False).home == seven
    with pytest.raises(BadInput, match="nlogox file needs NetLogo 7"):
        choose(six, True)


def test_a_java_that_is_too_old_is_named(programs):
    lay_out(programs, "linux 6.2", java="1.8.0_311")
    if any(each.usable_javas() for each in find_installations()):
        pytest.skip("this machine has a newer Java in the system's own folder")
    with pytest.raises(BadInput, match=r"needs Java 11 or later.*found Java 8.*JAVA_HOME"):
        choose(None, False)


def test_with_no_netlogo_auto_takes_the_built_in_engine(model):
    path = model("to setup end to go end")
    with nldebug.open(path) as session:
        assert session.about.engine == "builtin"
    with pytest.raises(BadInput, match="No NetLogo was found"):
        nldebug.open(path, engine="netlogo")
    with pytest.raises(BadInput, match="There is no NetLogo in"):
        nldebug.open(path, netlogo_home=path.parent)


def elf(machine):
    return b"\x7fELF" + bytes(14) + struct.pack("<H", machine)


def universal(*types):
    entries = b"".join(struct.pack(">I16x", each) for each in types)
    return b"\xca\xfe\xba\xbe" + struct.pack(">I", len(types)) + entries


def windows(machine):
    return b"MZ" + bytes(58) + struct.pack("<I", 64) + b"PE\0\0" + struct.pack("<H", machine)


HEADERS = [
    ("macos", b"\xcf\xfa\xed\xfe" + struct.pack("<I", 0x1000007), ["x86-64"]),
    ("macos", b"\xcf\xfa\xed\xfe" + struct.pack("<I", 0x100000C), ["ARM64"]),
    ("macos", universal(0x1000007, 0x100000C), ["x86-64", "ARM64"]),
    ("windows", windows(0x14C), ["32-bit x86"]),
    ("windows", windows(0x8664), ["x86-64"]),
    ("linux", elf(0x03), ["32-bit x86"]),
    ("linux", elf(0xB7), ["ARM64"]),
]


@pytest.fixture
def no_system_java(programs):
    home = lay_out(programs / "probe", "linux", java="1.8")
    if choose_or_none(home):
        pytest.skip("this machine has a Java in the system's own folder")


def choose_or_none(home):
    with suppress(BadInput):
        return choose(home, False)


@pytest.fixture(scope="session")
def java_home(real_netlogo):
    """The Java that the installed NetLogo runs on, whether or not it came with it."""
    return real_netlogo.usable_javas()[0].home


@pytest.fixture
def system_java(java_home, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(java_home))


def opened_by_default(path):
    events = []
    with nldebug.open(path, listener=events.append) as session:
        session.reset()
        return session.about.engine, [each.text for each in events if isinstance(each, Notice)]


@pytest.mark.parametrize(("layout", "header", "built_for"), HEADERS)
def test_a_java_for_another_processor_gives_way_to_the_systems(
    programs, monkeypatch, layout, header, built_for
):
    home = lay_out(programs, layout)
    (bundled := home / LAYOUTS[layout][2]).write_bytes(header)
    system = lay_out(programs / "elsewhere", "linux") / "lib/runtime"
    monkeypatch.setenv("JAVA_HOME", str(system))
    chosen = choose(None, False).usable_javas()[0]
    assert (chosen.library == bundled) == (own_processor() in built_for)
    assert (chosen.home == system) == (own_processor() not in built_for)


def foreign_java(home):
    (home / "lib/runtime/lib/server/libjvm.so").write_bytes(elf(0x03))


def old_java(home):
    (home / "lib/runtime/release").write_text('JAVA_VERSION="1.8.0_311"')


def no_java(home):
    (home / "lib/runtime/lib/server/libjvm.so").unlink()


def missing_jar(home):
    write_jar(home / "lib/app/netlogo-6.4.0.jar", "Class-Path: jogl.jar scala-li\r\n brary.jar\r\n")


def cut_jar(home):
    (home / "lib/app/netlogo-6.4.0.jar").write_bytes(b"PK")


def other_version(home):
    (home / "lib/app/netlogo-6.4.0.jar").rename(home / "lib/app/netlogo-6.1.1.jar")


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (foreign_java, "which is built for 32-bit x86, and Python for"),
        (old_java, "which is too old"),
        (no_java, "found none"),
        (missing_jar, "It lacks scala-library.jar in"),
        (cut_jar, "netlogo-6.4.0.jar cannot be read"),
        (other_version, "works with NetLogo 6.2 to 7.0"),
    ],
)
def test_a_netlogo_that_cannot_be_used_is_passed_over_with_the_reason(
    programs, no_system_java, command, tmp_path, damage, reason
):
    damage(home := lay_out(programs, "linux"))
    path = write_model(tmp_path / "model.nlogo", "to setup end to go end")
    engine, (notice,) = opened_by_default(path)
    assert (engine, reason in notice, str(home) in notice) == ("builtin", True, True)
    for demand in {"engine": "netlogo"}, {"netlogo_home": home}:
        with pytest.raises(BadInput, match=reason):
            nldebug.open(path, **demand)
    with pytest.raises(Unsupported, match=reason) as refused:
        nldebug.open(write_model(tmp_path / "gis.nlogo", "extensions [ gis ]"))
    assert "Install NetLogo" not in str(refused.value)
    done = command("doctor")
    assert (done.status, reason in done.out) == (0, True)
    assert ".nlogo files would run on the built-in engine" in done.out


@pytest.mark.parametrize("has_java", [False, True])
def test_a_netlogo_that_does_not_start_is_passed_over(
    programs, no_system_java, java_home, monkeypatch, process, model, has_java
):
    """Its jar has no classes, and the library of its own Java is empty."""
    lay_out(programs, "macos")
    if has_java:
        monkeypatch.setenv("JAVA_HOME", str(java_home))
    child = process("-m", "nldebug", "run", model("to setup end to go end"), "--steps", 1)
    out, err = child.communicate()
    assert (child.returncode, "built-in engine" in out + err) == (0, True)
    assert ("Its classes did not load" if has_java else "Java did not start") in err


def test_the_next_netlogo_is_taken(programs, real_netlogo, system_java, process, model):
    home = lay_out(programs, "macos" if real_netlogo.version >= (7,) else "linux")
    jar = next(home.glob("**/netlogo-[67]*.jar"))
    newer = jar.rename(jar.with_name("netlogo-{}.{}.99.jar".format(*real_netlogo.version)))
    write_jar(newer, "Class-Path: asm.jar\n")
    folders = os.pathsep.join(map(str, [programs, real_netlogo.home.parent]))
    words = "-m", "nldebug", "run", model("to setup end to go end"), "--steps", 1
    child = process(*words, env={"NLDEBUG_SEARCH_PATH": folders})
    out, err = child.communicate()
    assert (child.returncode, f"{home} cannot be used" in err) == (0, True)
    assert "built-in" not in out + err


def test_a_java_that_cannot_be_loaded_gets_one_message(programs, no_system_java, process, model):
    lay_out(programs, "macos")
    child = process("-m", "nldebug", "run", model("to setup end to go end"), "--engine", "netlogo")
    _, err = child.communicate()
    assert (child.returncode, "Java did not start" in err, "Traceback" in err) == (2, True, False)


def test_a_second_netlogo_in_one_process_is_refused_by_name(
    programs, real_netlogo, system_java, model
):
    path = model("to setup end to go end")
    nldebug.open(path, netlogo_home=real_netlogo.home).close()
    with pytest.raises(BadInput, match=r"already runs NetLogo .*another process for NetLogo 7"):
        nldebug.open(path, netlogo_home=lay_out(programs, "macos"))


def test_doctor_with_nothing_installed(command):
    done = command("doctor")
    assert done.status == 0
    assert "No NetLogo was found" in done.out
    assert ".nlogo files would run on the built-in engine" in done.out


def test_doctor_tries_what_it_finds(command, programs, real_netlogo, system_java):
    done = command("doctor", "--netlogo-home", real_netlogo.home)
    assert (done.status, "It ran a trial model" in done.out) == (0, True)
    done = command("doctor", "--netlogo-home", lay_out(programs, "macos"))
    assert (done.status, "Problem: Its classes did not load" in done.out) == (2, True)


def test_java_leaves_python_the_whole_stack_of_its_main_thread(
    java_home, real_netlogo, process, model
):
    script = f"""if True:
        import sys, jpype, nldebug
        nldebug.open(sys.argv[1], netlogo_home={str(real_netlogo.home)!r}).close()
        jpype.JClass("java.lang.Object")()
        nested = []
        for _ in range(500_000):
            nested = [nested]
        del nested
        print("freed")"""
    path = model("to setup end to go end")
    child = process("-c", script, path, env={"JAVA_HOME": str(java_home)})
    assert child.communicate()[0] == "freed\n"
