"""Every file operation of a NetLogo model goes through the console's file system."""

from contextlib import closing

import pytest

from nldebug.debugger.target import Launch
from nldebug.errors import ModelError
from tests.files.copies import Bypassed, contents, take_steps, target_on
from tests.modelling import plot


@pytest.fixture
def launch(engine, version):
    real = version if engine == "netlogo" else None
    return lambda path: Launch(str(path), 1, engine=engine, netlogo_version=real)


EVERYTHING = """
extensions [csv table]
globals [seen]
to setup
  clear-all reset-ticks
  __mkdir "out/deep"
  file-open "in.txt" let number file-read file-close
  run "file-delete \\"old.txt\\""
  csv:to-file "rows.csv" [[1 2]]
  export-world "world.csv"
  import-world "world.csv"
  export-plot "p" "plot.csv" export-all-plots "plots.csv" export-output "output.txt"
  set seen (list number (csv:from-file "rows.csv") (file-exists? "old.txt")
    (runresult "file-exists? \\"rows.csv\\"") table:get table:from-json-file "in.json" "a")
  set-current-directory "out"
  file-open "deep/log.txt"
end
to go file-open "deep/log.txt" file-print ticks tick end
"""


def test_the_folder_is_left_alone(model, launch, copied, tmp_path):
    path = model(EVERYTHING, plot("p", "pen", "plot 1"))
    for name, text in {"in.txt": "7", "old.txt": "", "in.json": '{"a": 3}'}.items():
        (tmp_path / name).write_text(text)
    files = copied()
    (tmp_path / "in.txt").write_text("8")
    before = contents(tmp_path)
    with closing(target_on(files, launch(path))) as target:
        target.reset()
        take_steps(target, 3)
        target.close_files()
        assert target.evaluate("seen") == [7, [[1, 2]], False, True, 3]
        written = contents(files.copy)
    assert contents(tmp_path) == before
    assert not (tmp_path / "out").exists()
    assert written["out/deep/log.txt"] == b"0\n1\n2\n"
    assert written.keys() ^ before.keys() == {
        *("old.txt", "rows.csv", "world.csv", "plot.csv", "plots.csv", "output.txt"),
        "out/deep/log.txt",
    }
    assert files.calls.count(("append", "out/deep/log.txt")) == 1


def test_a_pen_writes_there_too(model, launch, copied, tmp_path):
    pen = plot("p", "pen", 'file-open "pen.txt" file-print ticks file-close')
    path = model("to setup reset-ticks end to go tick end", pen)
    files = copied()
    with closing(target_on(files, launch(path))) as target:
        target.reset()
        take_steps(target, 1)
    assert (files.copy / "pen.txt").read_text() == "0\n1\n"
    assert not (tmp_path / "pen.txt").exists()


def test_each_run_asks_anew_where_its_files_go(model, launch, copied):
    path = model('to setup file-open "log.txt" end to go file-print 1 end')
    files, second = copied(), copied().copy
    first = files.copy
    with closing(target_on(files, launch(path))) as target:
        target.reset()
        take_steps(target, 2)
        target.relaunch(launch(path))
        files.copy = second
        target.reset()
        take_steps(target, 1)
    assert [(each / "log.txt").read_text() for each in (first, second)] == ["1\n1\n", "1\n"]


def test_the_code_is_read_there(model, launch, copied, tmp_path, line_of):
    (tmp_path / "part.nls").write_text("to-report part report 1 end\nto fail error 1 end")
    path = model('__includes ["part.nls"] to setup end to go fail end to-report own report 2 end')
    files = copied()
    path.write_text("edited")
    (tmp_path / "part.nls").write_text("edited")
    with closing(target_on(files, launch(path))) as target:
        target.reset()
        target.reset()
        assert target.evaluate("list part own") == [1, 2]
        with pytest.raises(ModelError, match=r"\(part.nls:2\)"):
            take_steps(target, 1)


@pytest.mark.parametrize(
    "code",
    [
        'file-open "gone.csv" show file-read',
        'show csv:from-file "gone.csv"',
        'import-world "gone.csv"',
        'export-world "nowhere/gone.csv"',
        'file-open "nowhere/gone.csv" file-print 1',
    ],
)
def test_messages_have_the_models_own_paths(model, launch, copied, tmp_path, code):
    path = model(f"extensions [csv] to setup {code} end to go end")
    files = copied()
    (tmp_path / "gone.csv").touch()
    with closing(target_on(files, launch(path))) as target, pytest.raises(ModelError) as raised:
        target.reset()
    assert str(tmp_path) in str(raised.value)
    assert str(files.copy) not in str(raised.value)


def needs_extension(installation, name):
    if not (installation.extensions / name).exists():
        pytest.skip(f"the {name} extension is not installed")


@pytest.mark.parametrize("form", ["matrix", "graphml"])
def test_networks_are_saved_there(model, copied, real_netlogo, version, tmp_path, form):
    needs_extension(real_netlogo, "nw")
    breeds = "turtles links" if form == "matrix" else ""
    path = model(
        f'extensions [nw] to setup crt 3 nw:save-{form} "net.txt" clear-all '
        f'nw:load-{form} "net.txt" {breeds} end to go end'
    )
    files = copied()
    launch = Launch(str(path), 1, engine="netlogo", netlogo_version=version)
    with closing(target_on(files, launch)) as target:
        target.reset()
        assert target.evaluate("count turtles") == 3
    assert (files.copy / "net.txt").exists()
    assert not (tmp_path / "net.txt").exists()


def test_an_unknown_extension_is_announced_on_opening(
    model, copied, real_netlogo, version, tmp_path
):
    (tmp_path / "mine").mkdir()
    (real_netlogo.extensions / "array" / "array.jar").copy(tmp_path / "mine" / "mine.jar")
    path = model("extensions [mine] to setup end to go end")
    with pytest.raises(Bypassed, match="uses the mine extension"):
        target_on(copied(), Launch(str(path), 1, engine="netlogo", netlogo_version=version))
