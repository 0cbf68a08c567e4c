import random

import pytest

from nldebug import BadInput, ModelError, Notice, Output, RunFailed
from nldebug.debugger.capabilities import SupportsSnapshots
from nldebug.debugger.user import Mouse, User
from tests.modelling import slider

BUSY = """
    extensions [table]
    globals [seen maker total]
    turtles-own [energy]
    links-own [age]
    to setup
      set seen table:make
      let made 0
      set maker [ -> set made made + 1 set total made ]
      create-turtles 6 [ set energy random 10 ] ; <make>
      reset-ticks
    end
    to go
      ask turtles [
        rt random 50 ; <turn>
        fd 1 ; <walk>
        if random 4 = 0 [ set energy energy + 1 ] ; <gain>
        if random 9 = 0 and count turtles < 12 [ hatch 1 [ create-link-with myself ] ]
        if random 12 = 0 and who > 2 [ die ]
      ]
      ask links [ set age age + 1 if age > 3 [ die ] ]
      table:put seen (random 5) ticks
      run maker
      tick ; <tick>
    end
"""
GOD_EVENTS = [
    "create-turtles 2",
    "ask one-of turtles [ set energy random 100 ]",
    'table:put seen "god" random 9',
    "run maker",
    "ask turtle 0 [ create-links-with other turtles ]",
]


def state(session, tmp_path):
    session.export_world(tmp_path / "state.csv")
    return (tmp_path / "state.csv").read_text().partition("RANDOM STATE")[2]


def said(events, kind):
    return "".join(event.text for event in events if isinstance(event, kind))


def at(session):
    place = session.last_stop.place
    return session.step, place and (place.agent, place.code.rpartition("; ")[2])


@pytest.mark.parametrize("seed", range(4))
def test_any_way_to_a_step_gives_the_world_of_a_straight_run(model, opened, tmp_path, seed):
    """A god event inside a step is known by how many statements of it had been stepped."""
    chance, path = random.Random(seed), model(BUSY)
    session, made, statements = opened(path, seed=seed), [], 0
    for _ in range(25):
        move = chance.choice(["advance", "advance", "back", "goto", "step", "god", "god"])
        if move == "step":
            for _ in range(chance.randint(1, 6)):
                session.small_step(follow=False)
                statements += 1
            if statements > 12:
                move = "advance"
        if move == "god":
            here, code = (session.step, statements), chance.choice(GOD_EVENTS)
            made = [*(each for each in made if each[0] <= here), (here, code)]
            session.do(code, frame=None)
        elif move != "step":
            if move == "advance":
                session.advance(chance.randint(1, 5))
            elif move == "back" and (session.step or statements):
                session.back(chance.randint(1, 3))
            else:
                session.goto(chance.randint(0, session.step + 3))
            statements = 0
    session.advance()
    straight, taken = opened(path, seed=seed, history_mb=None), 0
    for (step, count), code in made:
        if step > session.step or (step == session.step and count):
            break
        if step > straight.step:
            straight.advance(step - straight.step)
            taken = 0
        for _ in range(count - taken):
            straight.small_step(follow=False)
        taken = count
        straight.do(code, frame=None)
    straight.advance(session.step - straight.step)
    assert state(session, tmp_path) == state(straight, tmp_path)


def test_a_god_event_is_met_again_unless_a_new_future_replaces_it(model, opened):
    session = opened(model("globals [n] to setup end to go set n n + 1 end"))
    session.advance(5)
    session.set("n", 100)
    session.advance(5)
    assert (session.goto(0).step, session.evaluate("n"), session.status.furthest) == (0, 0, 10)
    assert [each.step for each in session.journal_ahead] == [5]
    assert (session.advance(7).step, session.evaluate("n")) == (7, 102)
    session.back(4)
    with pytest.raises(BadInput):
        session.do("nonsense")
    with pytest.raises(ModelError):
        session.assign("n 1 / (n - 3)")
    assert len(session.journal_ahead) == 1
    session.do("set n n * 2")
    session.goto(10)
    assert (session.evaluate("n"), [each.step for each in session.journal]) == (13, [3])
    assert "Undid: do set n n * 2" in session.explain(session.undo())
    assert (session.step, session.evaluate("n"), session.status.furthest) == (3, 3, 3)


def test_a_god_event_at_a_breakpoint_is_replayed_at_that_statement(model, opened, tmp_path):
    session = opened(model(BUSY))
    point = session.break_at(f"{session.locate('go').line + 2}", "who = 1 and ticks = 2")
    session.run()
    session.do("set energy random 1000")
    session.do("rt energy")
    session.delete(point.number)
    session.advance(3)
    reached = state(session, tmp_path)
    session.goto(1)
    session.advance(4)
    assert state(session, tmp_path) == reached


def test_back_from_an_error_and_past_it_again(model, opened):
    code = "globals [n d] to setup set d 3 end to go set n n + 1 set d d - 1 set n n + 0 / d end"
    session = opened(model(code))
    with pytest.raises(RunFailed):
        session.run()
    assert (session.back().step, session.evaluate("n")) == (2, 2)
    with pytest.raises(RunFailed):
        session.run()
    session.set("d", 50)
    session.advance(2)
    session.goto(0)
    assert (session.goto(4).step, session.evaluate("list n d")) == (4, [5, 48])


def test_back_from_the_end_and_goto_beyond_it(model, opened):
    session = opened(model("to setup reset-ticks end to go if ticks = 3 [ stop ] tick end"))
    assert (session.goto(99).reason, session.step) == ("finished", 4)
    assert (session.back().step, session.status.mode) == (3, "paused")
    assert (session.goto(4).step, session.status.mode) == (4, "finished")


def test_stepping_back_by_statement(model, opened):
    session = opened(model(BUSY))
    session.advance(2)
    session.step_back()
    assert at(session) == (1, ("observer", "<tick>"))
    session.break_at(f"{session.locate('go').line + 3}", "who = 1", once=True)
    session.run()
    assert at(session) == (2, ("turtle 1", "<gain>"))
    moved = session.evaluate("xcor")
    session.step_back()
    assert at(session) == (2, ("turtle 1", "<walk>"))
    assert session.evaluate("xcor") != moved
    session.step_back()
    session.step_back()
    assert (session.step, session.last_stop.place.agent) == (1, "turtle 1")
    session.small_step()
    assert at(session) == (2, ("turtle 1", "<turn>"))


def test_stepping_back_from_an_error_leads_to_just_before_it(model, opened):
    session = opened(model("globals [n] to setup end to go\nset n 5\nset n 1 / (n - 5) ; <a>\nend"))
    with pytest.raises(RunFailed):
        session.run()
    session.step_back()
    assert (at(session), session.evaluate("n")) == ((0, ("observer", "<a>")), 5)


def test_reverse_continue_finds_each_earlier_hit(model, opened):
    session = opened(model(BUSY))
    session.advance(40)
    session.break_if("ticks = 30 or ticks = 40")
    session.break_at(f"{session.locate('go').line + 1}", "ticks = 7 and who < 2")
    assert (session.reverse_continue().step, session.last_stop.inside) == (30, None)
    hits = [session.reverse_continue() for _ in range(2)]
    assert {(stop.step, *stop.hits[0].entities) for stop in hits} == {
        (7, "turtle 0"),
        (7, "turtle 1"),
    }
    assert "No breakpoint was hit" in session.explain(session.reverse_continue())
    assert session.run().hits[0].entities == hits[1].hits[0].entities


def test_why_goes_to_each_change_down_to_the_statement(model, opened):
    session = opened(model(BUSY))
    energy = session.record("[energy] of turtle 1", steps=12)["[energy] of turtle 1"]
    gains = energy.index[energy.diff() > 0].tolist()
    assert len(gains) >= 2
    for step in reversed(gains):
        (hit,) = session.why("[energy] of turtle 1").hits
        assert at(session) == (step - 1, ("turtle 1", "<gain>"))
        assert (hit.details["old"], hit.details["new"]) == (
            str(energy[step - 1]),
            str(energy[step]),
        )
    assert (session.why("[energy] of turtle 1").inside, at(session)[1][1]) == ("setup", "<make>")


def test_an_agents_own_variable_is_followed_as_that_agents(model, opened):
    session = opened(model(BUSY.replace("rt random 50", "let turn random 50 rt turn")))
    session.advance(12)
    session.break_at(f"{session.locate('go').line + 2}", "who = 1", once=True)
    session.run()
    with pytest.raises(BadInput, match="only in this call"):
        session.why("turn")
    with pytest.raises(BadInput, match="Nothing named NONSENSE"):
        session.watch("nonsense")
    assert session.watch("energy") == "[energy] of turtle 1"
    assert str(session.break_on_change("energy + 1")) == "on change of [energy + 1] of turtle 1"
    session.why("energy")
    assert at(session)[1] == ("turtle 1", "<gain>")


def test_why_names_a_god_event_and_knows_a_constant(model, opened):
    session = opened(model(BUSY, slider("speed", 3)))
    session.do("set speed 2")
    session.advance(3)
    session.do("set speed 4")
    session.do("set total 0")
    session.advance(3)
    assert "by a god event: do set speed 4" in session.explain(session.why("speed"))
    assert session.step == 3
    assert "by a god event: do set speed 2" in session.explain(session.why("speed"))
    assert "has not changed" in session.explain(session.why("max-pxcor"))


def test_reload_runs_the_new_code_to_the_same_step(model, opened, events):
    code = "globals [n] to setup end to go set n n + STRIDE end\nto extra print 1 end"
    session = opened(model(code.replace("STRIDE", "1"), slider("unit", 1)), settings={"unit": 10})
    session.break_if("n > 1000")
    session.break_at("extra")
    session.advance(2)
    session.do("set n 0")
    session.advance(3)
    model("to go oops end")
    with pytest.raises(BadInput, match="OOPS"):
        session.reload()
    assert session.back().step == 4
    model(code.replace("STRIDE", "unit").partition("\n")[0], slider("unit", 1))
    assert (session.reload().step, session.evaluate("n")) == (4, 20)
    assert [point.enabled for point in session.breakpoints] == [True, False]
    assert "Breakpoint 2" in said(events, Notice)


class Someone(User):
    def __init__(self):
        self.asked, self.x = [], 0

    def ask(self, question):
        self.asked.append(question)
        return {"text": f"answer {len(self.asked)}", "choice": 1}.get(question.kind, True)

    def mouse(self):
        self.x += 1
        return Mouse(x=self.x, down=True)


def test_what_is_read_from_outside_is_replayed(model, opened):
    code = """
        globals [notes]
        to setup random-seed new-seed set notes [] reset-ticks end
        to go
          repeat 30 [ every 0.0002 [ note 1 ] ]
          note (list timer date-and-time random 1000 mouse-xcor mouse-down?)
          note (list user-input "Name?" user-one-of "Which?" [[1] [2]] user-yes-or-no? "Sure?")
          user-message "Done"
          tick
        end
        to note [it] set notes lput it notes end
    """
    session = opened(model(code))
    session.user = user = Someone()
    session.watch("list timer mouse-xcor")
    session.advance(3)
    notes = session.evaluate("notes")
    assert notes[-1] == ["answer 9", [2], True]
    session.goto(0)
    session.watches()
    session.advance(3)
    assert (session.evaluate("notes"), len(user.asked)) == (notes, 12)
    session.advance()
    assert len(user.asked) == 16


def test_a_replay_has_no_second_effects(model, opened, events, tmp_path):
    code = """
        extensions [csv]
        to setup
          if file-exists? "log.txt" [ file-delete "log.txt" ]
          file-open "log.txt" reset-ticks print "ready"
        end
        to go
          tick type ticks file-print ticks file-flush
          export-world "world.csv"
          csv:to-file "table.csv" (list (list ticks))
          run "file-write 0"
        end
    """
    session = opened(model(code))
    session.advance(4)
    session.do("file-flush")
    files = [tmp_path / name for name in ("log.txt", "world.csv", "table.csv")]
    written = [file.read_bytes() for file in files]
    session.goto(0)
    session.advance(2)
    session.step_back()
    assert [file.read_bytes() for file in files] == written
    session.advance(4)
    session.close()
    assert said(events, Output) == "ready\n12345"
    assert files[0].read_text() == "1\n 02\n 03\n 04\n 05\n 0"
    assert files[2].read_text().strip() == "5"


def test_a_changed_data_file_is_noticed_with_its_step(model, opened, tmp_path):
    code = """
        globals [n]
        to setup reset-ticks end
        to go tick if ticks = 3 [ file-open "n.txt" set n file-read file-close ] end
    """
    (data := tmp_path / "n.txt").write_text("1")
    session = opened(model(code), history_mb=0)
    session.advance(8)
    data.write_text("2")
    with pytest.raises(RunFailed, match=r"parts from the recorded run at step 3\. .*file-read"):
        session.back()
    data.write_text("1")
    assert (session.goto(7).step, session.evaluate("n")) == (7, 1)


def test_the_prompt_asks_the_models_questions_in_text(model, command, engine_options):
    code = 'globals [a] to setup end to go set a list user-input "Name?" user-one-of "?" [4 5] end'
    script = "advance\nAda\n5\nback\nadvance\nprint a"
    done = command("debug", model(code), *engine_options, stdin=script)
    assert (done.out.count("Name?"), done.out.splitlines()[-1]) == (1, '["Ada" 5]')


def test_a_session_says_whether_it_really_has_snapshots(model, opened, engine):
    assert opened(model("to setup end to go end")).can(SupportsSnapshots) == (engine == "builtin")


def test_a_breakpoint_on_an_agent_that_is_born_later_outlives_going_back(model, opened, events):
    code = """
        to setup reset-ticks end
        to go tick if ticks = 5 [ crt 1 ] if ticks = 9 [ ask turtles [ die ] ] end
    """
    session = opened(model(code), history_mb=0)
    session.advance(6)
    session.break_on("death", "turtle 0")
    session.reload()
    assert session.run().step == 9
    with session.time_limit(60):
        assert "No breakpoint was hit" in session.explain(session.reverse_continue())
    assert (session.advance(2).step, session.breakpoints[0].enabled) == (2, False)
    assert "does not exist" in said(events, Notice)


def test_going_back_that_is_refused_leaves_the_session_as_it_was(model, opened, events, tmp_path):
    (included := tmp_path / "go.nls").write_text("to go tick type ticks end")
    session = opened(model('__includes ["go.nls"] to setup reset-ticks end'), history_mb=0)
    session.advance(2)
    session.do("crt 1")
    included.write_text("to go end")
    for travel in (session.back, session.undo):
        with pytest.raises(BadInput, match="changed on disk"):
            travel()
    assert (session.advance().step, said(events, Output), len(session.journal)) == (3, "123", 1)


def test_a_god_event_in_the_past_asks_its_questions_anew(model, opened):
    session = opened(model('globals [a] to setup end to go set a user-input "?" end'))
    session.user = Someone()
    session.advance(3)
    session.goto(1)
    with pytest.raises(BadInput):
        session.do("nonsense")
    assert (session.advance().step, session.evaluate("a")) == (2, "answer 2")
    session.do('set a user-input "?"')
    assert session.evaluate("a") == "answer 4"


def test_a_breakpoint_that_a_reload_broke_cannot_be_switched_on(model, opened):
    session = opened(model("globals [n] to setup end to go end"))
    session.break_if("n > 1")
    model("to setup end to go end")
    session.reload()
    with pytest.raises(BadInput, match="Nothing named N"):
        session.enable(1)
    assert session.advance().step == 1
