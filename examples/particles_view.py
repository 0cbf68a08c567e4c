"""A view of particles.py, which `nldebug gui examples/particles.py` finds by its name.

What it does when is in statecharts/particles_view.yaml. Selecting and deleting are injected
events, so while the model is paused they take effect with its next step.
"""

import math
import tkinter as tk

from PIL import Image, ImageDraw, ImageTk

from nldebug.debugger.events import Stop
from nldebug.debugger.statecharts import start_chart
from nldebug.ui.bus import Commanded, Selected
from nldebug.ui.parts import Words, on_right_click
from nldebug.ui.view import View

SIZE = 41
FINE = 2
"""Drawn this much larger and then shrunk, for smooth edges."""
PARTICLES = """{
    n: (p.state.x, p.state.y, p.state.radius, p.state.selected) for n, p in model.particles.items()
}"""


class ParticlesView(View):
    title = "Particles"

    def build(self):
        self.particles, self.asked = {}, set()
        self.footer = Words(self.body, self.look, tone="faint", padx=self.look.px(10), height=2)
        self.footer.pack(side="bottom", fill="x")
        self.canvas = canvas = tk.Canvas(self.body, highlightthickness=0)
        canvas.pack(fill="both", expand=True)
        self.image = canvas.create_image(0, 0, anchor="nw")
        self.chart = start_chart("particles_view", view=self)

        canvas.bind("<Button-1>", lambda event: self.clicked("click", event))
        on_right_click(canvas, lambda event: self.clicked("right click", event))
        canvas.bind("<Delete>", lambda _: self.send("delete key"))
        canvas.bind("<Key-r>", lambda _: self.send("reset key"))
        canvas.bind("<Configure>", lambda _: self.draw(self.particles))
        self.watch(PARTICLES, lambda found: self.send("moved", particles=found))
        self.on(Stop, lambda stop: stop.reason == "reset" and self.send("was reset"))
        self.on(Selected, lambda _: self.draw(self.particles))
        self.look.follow(canvas, lambda _: self.draw(self.particles))

    def send(self, event, **details):
        self.chart.queue(event, **details).execute()

    def clicked(self, name, event):
        self.canvas.focus_set()
        under = [
            number
            for number, (x, y, radius, _) in self.particles.items()
            if math.dist(self.place(x, y), (event.x, event.y)) <= radius * self.scale + 3
        ]
        self.send(name, particle=under[-1] if under else None)

    def place(self, x, y):
        return self.corner[0] + x * self.scale, self.corner[1] + (SIZE - y) * self.scale

    # The statechart's guards and actions.

    def selection(self):
        return [n for n, (*_, selected) in self.particles.items() if selected or n in self.asked]

    def has_selection(self):
        return bool(self.selection())

    def is_selected(self, number):
        return number in self.selection()

    def select(self, number):
        self.asked.add(number)
        self.inject("select", number)
        self.draw(self.particles)

    def delete(self, numbers):
        for number in numbers:
            self.inject("delete", number)

    def highlight(self, number):
        self.publish(Selected([f"field.particle{number}"]))

    def reset_debugger(self):
        self.publish(Commanded("reset"))

    def clear(self):
        self.asked.clear()
        self.draw({})

    def hint(self, text):
        self.footer.say(text)

    def draw(self, particles):
        self.particles = {int(number): body for number, body in particles.items()}
        colors, px = self.look.palette, self.look.px
        width, height = self.canvas.winfo_width(), self.canvas.winfo_height()
        side = max(min(width - px(20), height - px(4)), 10)
        self.scale, self.corner = side / SIZE, ((width - side) // 2, (height - side) // 2)
        image = Image.new("RGB", (side * FINE, side * FINE), colors.chrome)
        pen, unit = ImageDraw.Draw(image), self.scale * FINE
        pen.rectangle((0, 0, side * FINE - 1, side * FINE - 1), outline=colors.rule, width=FINE)

        def disc(x, y, radius, **style):
            x, y = x * unit, (SIZE - y) * unit
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), **style)

        for number, (x, y, radius, _) in self.particles.items():
            disc(x, y, radius * unit, fill="#ff9f1c" if self.is_selected(number) else colors.red)
            if f"field.particle{number}" in self.link.selected:
                disc(x, y, radius * unit + px(5) * FINE, outline=colors.amber, width=px(2) * FINE)
        self.photo = ImageTk.PhotoImage(image.reduce(FINE), master=self.canvas)
        self.canvas.itemconfigure(self.image, image=self.photo)
        self.canvas.coords(self.image, *self.corner)
        self.canvas.configure(background=colors.paper)
        self.footer.configure(wraplength=width - px(20))
