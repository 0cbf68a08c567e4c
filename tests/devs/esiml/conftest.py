import pytest

PRELUDE = """<ESimL>
<EventClass Name="Tick"/>
<EventClass Name="Number"><Property Name="Number" DataType="Double"/></EventClass>
<ItemClass Name="Recorder">
  <Property Name="Seen" DataType="Object" Value="[]"/>
  <EventSink Name="In" EventClass="Number"/>
  <Script>function OnIn(e) { This.Seen.push([Simulation.CurrentTime, e.Number]); }</Script>
</ItemClass>
<ItemClass Name="Sender">
  <Property Name="Value" DataType="Double" Value="1"/>
  <EventSink Name="Tick" EventClass="Tick" LinkFixed="True"/>
  <EventDispatcher Name="Out" EventClass="Number"/>
  <Script>
    function number() { var e = new Event("Number"); e.Number = This.Value; return e; }
    function OnTick(tick) { Simulation.SendEvent("Out", number()); }
  </Script>
</ItemClass>
"""


@pytest.fixture
def esiml(tmp_path):
    """Writes a file with a few ready classes, and the given elements after them."""

    def write(elements):
        path = tmp_path / "model.esiml"
        path.write_text(f"{PRELUDE}{elements}\n</ESimL>\n", "utf-8")
        return path

    return write


@pytest.fixture
def scripted(esiml):
    """A file whose item `a` runs a script. It gets a Tick at times 1 and 2, and sends to `r`."""
    return lambda script: esiml(f"""
        <ItemClass Name="A" SuperClass="Sender">
          <Property Name="Count" DataType="Integer"/>
          <Property Name="Data" DataType="Object"/>
          <Property Name="Text" DataType="String"/>
          <Script Type="text/javascript"><![CDATA[{script}]]></Script>
        </ItemClass>
        <Simulation Name="s" EndTime="10">
          <Item ItemID="a" ItemClass="A">
            <Link From="Out" To="r.In"/>
            <Event EventClass="Tick" To="Tick" Time="1"/>
            <Event EventClass="Tick" To="Tick" Time="2"/>
          </Item>
          <Item ItemID="r" ItemClass="Recorder"/>
        </Simulation>""")


@pytest.fixture
def ran(start):
    """Runs a file to its end, and gives a way to evaluate expressions there."""

    def run(path, **options):
        session = start(path, **options)
        assert session.run().reason == "finished"
        return session.evaluate

    return run
