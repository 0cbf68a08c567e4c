"""The window on DEVS models, through the mouse and the keyboard."""

import pytest

pytest.importorskip("tkinter", reason="this Python has no Tk")

from nldebug.ui.panes import InspectorPane, StructurePane
from nldebug.ui.start_screens import example_path
from nldebug.ui.view import View

SHOP = """
from pypdevs.DEVS import AtomicDEVS, CoupledDEVS

class Clock(AtomicDEVS):
    def __init__(self, name):
        super().__init__(name)
        self.out = self.addOutPort("out")
    def timeAdvance(self):
        return 1.0
    def outputFnc(self):
        return {self.out: 21}

class Till(AtomicDEVS):
    def __init__(self, name):
        super().__init__(name)
        self.coins = self.addInPort("coins")
        self.state = {"total": 0}
    def extTransition(self, inputs):
        return {"total": self.state["total"] + inputs[self.coins]}
    def modelTransition(self, state):
        return True

class Shop(CoupledDEVS):
    def __init__(self):
        super().__init__("shop")
        a, _, till = map(self.addSubModel, [Clock("a"), Clock("b"), Till("till")])
        self.connectPorts(a.out, till.coins, lambda value: 2 * value)
    def modelTransition(self, state):
        self.addSubModel(Clock("new"))
"""


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop.py").write_text(SHOP)
    return tmp_path / "shop.py"


def card(pane, path):
    box = pane.diagram.boxes[path]
    return pane.canvas.camera.to_screen(box.x + box.width / 2, box.y + 10)


def port(pane, path):
    pin = pane.diagram.pins[path]
    return pane.canvas.camera.to_screen(pin.x, pin.y)


def test_each_small_step_is_drawn_as_in_the_paper(desk, shop):
    desk = desk(shop, classic=True)
    pane = desk.pane(StructurePane)

    def small_step():
        desk.key("F11")
        desk.settle()
        parts = [box.component for box in pane.diagram.boxes.values()]
        sockets = [socket for part in parts for socket in part.ports]
        roles = {part.label: part.role for part in parts if part.role}
        return roles, {socket.label: socket.message for socket in sockets if socket.message}

    def hue(path):
        x, y = card(pane, path)
        red, _, blue = pane.canvas.frame.image.getpixel((round(x), round(y) - 5))
        return "red" if red > blue + 20 else "blue" if blue > red + 20 else "plain"

    assert small_step() == ({"a": "internal", "b": "internal"}, {})
    assert small_step() == ({"a": "internal"}, {})
    assert small_step() == ({"a": "internal"}, {"out": "21"})
    left, top, right, bottom = pane.diagram.pins["shop.a.out"].message_box
    desk.click(pane.canvas, pane.canvas.camera.to_screen((left + right) / 2, (top + bottom) / 2))
    desk.settle()
    assert "shop.a.out: 21" in desk.console
    assert small_step() == ({"a": "internal"}, {"coins": "42"})
    assert set(pane.picture.carrying) == {("shop.a.out", "shop.till.coins")}
    assert small_step() == ({"a": "internal", "till": "external"}, {})
    assert [hue(f"shop.{name}") for name in ("a", "b", "till")] == ["blue", "plain", "red"]
    small_step()
    desk.point(pane.canvas, card(pane, "shop.till"))
    desk.until(pane.canvas.tip.winfo_ismapped)
    assert "state.total:  42" in pane.canvas.tip_text.text
    assert "shop.a.out" in pane.canvas.tip_text.text
    assert small_step() == ({"new": "added"}, {})
    assert small_step()[0] == dict.fromkeys(["a", "till", "new"], "rescheduled")
    assert "next 2" in [caption.text for caption in pane.canvas.frame.captions]


def test_a_port_takes_an_injection_and_a_model_a_god_event(desk, shop):
    desk = desk(shop, classic=True)
    pane = desk.pane(StructurePane)
    desk.click(pane.canvas, card(pane, "shop.till"), button=3)
    desk.until(lambda: desk.pane(InspectorPane).list_view.editor)
    desk.type("100")
    desk.key("Return")
    desk.settle()
    desk.click(pane.canvas, port(pane, "shop.till.coins"))
    desk.type("5\t-1")
    desk.key("Return")
    desk.settle()
    assert "Cannot inject at -1" in pane.error_label.text
    desk.enter(pane.time, "0.5")
    desk.settle()
    desk.press("big step")
    desk.settle()
    assert (desk.session.time, desk.session.evaluate("find('till').state")) == (0.5, {"total": 105})


def test_a_coupled_model_folds(desk, shop):
    desk = desk(shop, classic=True)
    pane = desk.pane(StructurePane)
    desk.click(pane.canvas, card(pane, "shop"), times=2)
    desk.settle()
    assert (list(pane.diagram.boxes), pane.picture.root.left_out) == (["shop"], 3)


def test_the_particle_view_shares_the_bus(desk):
    desk = desk(example_path("examples/particles.py"))
    view = desk.pane(View)
    desk.command("until model.population() == 2")
    number, (x, y, *_) = max(view.particles.items())
    name = f"field.particle{number}"

    desk.click(view.canvas, view.place(x, y), button=3)
    desk.settle()
    assert desk.pane(InspectorPane).name.text == name
    desk.click(view.canvas, view.place(x, y))
    desk.command("advance 2")
    assert desk.session.evaluate(f"find('{name}').state.colour") == "orange"
    desk.click(view.canvas, view.place(*view.particles[number][:2]))
    desk.command("advance 4")
    assert number not in view.particles
    assert name not in desk.pane(StructurePane).diagram.boxes

    desk.click(view.canvas, (1, 1))
    desk.key("r")
    desk.settle()
    assert (desk.session.step, view.particles) == (0, {})


def test_a_faulty_view_complains_and_the_rest_works(desk, shop):
    shop.with_name("shop_view.py").write_text(
        "from nldebug.ui.view import View\n"
        "class Faulty(View):\n"
        "    def build(self):\n"
        "        self.watch('time', lambda time: 1 / time)\n"
    )
    desk = desk(shop, classic=True)
    assert desk.pane(View).error_label.text.endswith("by zero (shop_view.py:4)")
    desk.command("advance")
    assert desk.session.step == 1
