"""Finding installations. The folders here have NetLogo's layouts, but nothing in them is run."""

import pytest

import nldebug
from nldebug import BadInput
from nldebug.netlogo.jvm.installations import choose, find_installations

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


def lay_out(programs, layout, java="17.0.8"):
    version, jars, jvm, extensions = LAYOUTS[layout]
    home = programs / f"NetLogo {version}"
    for file in (f"{jars}/netlogo-{version}.jar", f"{jars}/netlogo-mac-app.jar", jvm):
        (home / file).parent.mkdir(parents=True, exist_ok=True)
        (home / file).touch()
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


def test_a_java_that_cannot_be_loaded_gets_one_message(programs, process, model):
    lay_out(programs, "macos")
    child = process("-m", "nldebug", "run", model("to setup end to go end"))
    _, err = child.communicate()
    assert (child.returncode, "Java did not start" in err, "Traceback" in err) == (2, True, False)


def test_a_second_netlogo_in_one_process_is_refused_by_name(programs, real_netlogo, model):
    path = model("to setup end to go end")
    nldebug.open(path, netlogo_home=real_netlogo.home).close()
    with pytest.raises(BadInput, match=r"already runs NetLogo .*another process for NetLogo 7"):
        nldebug.open(path, netlogo_home=lay_out(programs, "macos"))


def test_doctor_with_nothing_installed(command):
    done = command("doctor")
    assert done.status == 0
    assert "No NetLogo was found" in done.out
    assert ".nlogo files would run on the built-in engine" in done.out


def test_doctor_tries_what_it_finds(command, programs, real_netlogo):
    done = command("doctor", "--netlogo-home", real_netlogo.home)
    assert (done.status, "It ran a trial model" in done.out) == (0, True)
    done = command("doctor", "--netlogo-home", lay_out(programs, "macos"))
    assert (done.status, "Java did not start" in done.out) == (2, True)
