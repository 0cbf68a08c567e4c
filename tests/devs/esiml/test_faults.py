"""Every fault names the file and the line, and scripts stay in their box."""

import pytest

import nldebug
from nldebug.devs.esiml import scripts

HERE = "<!--here-->"
A = '<Item ItemID="a" ItemClass="Sender"/>'


def within(elements):
    return f'<Simulation Name="s">\n{A}\n{elements}{HERE}\n</Simulation>'


def beside(elements):
    return f'{elements}{HERE}\n<Simulation Name="s"><Item ItemClass="X"/></Simulation>'


FILE_FAULTS = [
    (within("<Item></Itme>"), "not well-formed XML: mismatched tag"),
    (within("<Itme/>"), "Did you mean Item?"),
    (within('<Item ItemClas="Sender"/>'), "Did you mean ItemClass?"),
    (within('<Item ItemClass="Sendr"/>'), "no ItemClass 'Sendr'. Did you mean Sender?"),
    (within('<Item ItemPrototype="P"/>'), "no ItemPrototype 'P'"),
    (within(A), "The name a is taken"),
    (within('<Link From="a.Out" To="a.Tick"/>'), "a.Tick takes events of class Tick, not Number"),
    (within('<Link From="a.Out" To="b.In"/>'), "no item 'b'"),
    (within('<Link From="a.Tick" To="a.Tick"/>'), "no Sender EventDispatcher 'Tick'"),
    (within('<Event EventClass="Number" To="a.Tick"/>'), "class Tick, not Number"),
    (within('<Event EventClass="Tick" To="a.Tick" Time="-1"/>'), "before the StartTime"),
    (
        within('<Item ItemClass="Sender"><PropertyValue Name="Value" Value="1,5"/></Item>'),
        "Value is of type Double, so it cannot be '1,5'",
    ),
    (
        within('<Item ItemClass="Sender"><PropertyValue Name="Value" From="Up"/></Item>'),
        "no enclosing property 'Up'",
    ),
    (beside('<ItemClass Name="X" SuperClass="X"/>'), "X inherits from itself"),
    (beside('<ItemClass Name="X"><Item ItemClass="X"/></ItemClass>'), "X contains itself"),
    (beside('<ItemClass Name="X"><EventSink Name="A" EventClass="B"/></ItemClass>'), "EventClass"),
    (beside('<ItemClass Name="X"><EventSink Name="A" EventClass="Tick"/></ItemClass>'), "OnA"),
    (beside('<ItemClass Name="X"><Script>\n\nvar = 1</Script></ItemClass>'), "SyntaxError"),
    (beside('<ItemClass Name="X"><Script>}); (() => {</Script></ItemClass>'), "SyntaxError"),
    (beside(f'<ItemClass Name="X">{A}<Script/></ItemClass>'), "A composite behaves only"),
    (f'<Simulation Name="s" EndCondition="1 +"/>{HERE}', "SyntaxError"),
    (f'<Simulation Name="s" Batches="1000000"/>{HERE}', "The limit is 100,000"),
    (f'<Simulation Name="s" StartTime="2" EndTime="1"/>{HERE}', "StartTime must be"),
]


@pytest.mark.parametrize(("elements", "words"), FILE_FAULTS, ids=[w for _, w in FILE_FAULTS])
def test_a_fault_in_the_file(esiml, command, line_of, elements, words):
    path = esiml(elements)
    done = command("run", path)
    assert done.status == 2
    assert f"{path}:{line_of(path, HERE)}: " in done.err
    assert words in done.err


@pytest.mark.parametrize("entity", ['"text"', 'SYSTEM "other.txt"'])
def test_entities_are_refused(tmp_path, start, entity):
    path = tmp_path / "model.esiml"
    path.write_text(f'\n<!DOCTYPE ESimL [<!ENTITY a {entity}>]>\n<ESimL Name="&a;"/>')
    with pytest.raises(nldebug.BadInput, match=r"model.esiml:2: A DOCTYPE is refused"):
        start(path)


def test_items_that_multiply_past_the_limit_are_refused_before_they_are_made(esiml, start):
    pairs = "".join(
        f'<ItemClass Name="C{n}"><Item ItemID="a" ItemClass="C{n + 1}"/>'
        f'<Item ItemID="b" ItemClass="C{n + 1}"/></ItemClass>'
        for n in range(40)
    )
    rest = '<ItemClass Name="C40"/><Simulation Name="s"><Item ItemClass="C0"/></Simulation>'
    with pytest.raises(nldebug.BadInput, match="The limit is 100,000"):
        start(esiml(pairs + rest))


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("nothing.here", "nothing is not defined"),
        ("undeclared = 1", "undeclared is not defined"),
        ("This.Valu = 1", "A has no property Valu"),
        ("This.Value = tick.Number", "Event class Tick has no property Number"),
        ('SendEvent("Out", tick)', "Out takes events of class Number, not Tick"),
        ('SendEvent("In", tick)', "no EventDispatcher In"),
        ('new Event("Tock")', "no EventClass Tock"),
        ('tick.Time = 0; ScheduleEvent("Tick", tick)', "Time is 0, but it is 1 already"),
        ('var e = number(); e.Number = "1"; SendEvent("Out", e)', 'cannot be "1"'),
        ('throw new Error("mine")', "Error: mine"),
        ("fail(tick)", "Maximum call stack"),
        ("OnTick.hidden = 1", "not extensible"),
        ("Math.hidden = 1", "not extensible"),
        ("globalThis.hidden = 1", "not extensible"),
        ("Array.prototype.hidden = 1", "not extensible"),
        *((name, f"{name} is not defined") for name in ("require", "std", "os", "fetch", "Date")),
    ],
)
def test_a_script_that_fails(scripted, start, line_of, statement, words):
    path = scripted(f"""
        function OnTick(tick) {{
          fail(tick); //caller
        }}
        function fail(tick) {{
          {statement}; //here
        }}""")
    with pytest.raises(nldebug.RunFailed) as raised:
        start(path).run()
    failure = raised.value.stop.failure
    assert words in failure.message
    assert (failure.file, failure.line, failure.agent) == (
        str(path),
        line_of(path, "//here"),
        "s.a",
    )
    if "stack" not in words:
        frames = [(each.name, each.line) for each in failure.stack]
        assert frames[:2] == [("fail", failure.line), ("OnTick", line_of(path, "//caller"))]


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("This.Count = 0.5", "Count is of type Integer, so it cannot be 0.5"),
        ("This.Data = new Map()", "Data holds a Map"),
        ("kept = () => 1", "kept holds a Function"),
        ("kept = []; kept.push(kept)", "kept contains itself"),
        ("throw 'text'", "text"),
        ("for (var all = [];;) all.push('x'.repeat(1e7) + all.length)", "memory"),
    ],
)
def test_what_cannot_be_kept_is_blamed_on_the_handler(scripted, start, line_of, statement, words):
    path = scripted(f"var kept;\nfunction OnTick() {{ {statement}; }} //here")
    with pytest.raises(nldebug.RunFailed, match=words) as raised:
        start(path).run()
    assert raised.value.stop.failure.line == line_of(path, "//here")


ENDLESS = "function OnTick() {\n for (;;) try { while (true); } catch {} //here\n}"


def test_an_endless_script_can_be_interrupted(scripted, command):
    done = command("run", scripted(ENDLESS), "--timeout", "0.2", "--json")
    assert (done.status, '"reason": "timeout"' in done.out) == (1, True)


def test_an_endless_script_is_stopped_and_a_slow_one_is_not(scripted, start, ran, monkeypatch):
    monkeypatch.setattr(scripts, "TIME_LIMITS", (0.001, 0.05))
    with pytest.raises(nldebug.RunFailed, match="Is a loop endless"):
        start(scripted(ENDLESS)).run()
    monkeypatch.setattr(scripts, "TIME_LIMITS", (0.001, 60))
    slow = scripted("function OnTick() { for (var i = 0; i < 1e6; i++) This.Count++; }")
    assert ran(slow)("model.a.state.Count") == 2_000_000
