"""A small editor, which checks every message against the protocol's schema if it is given one."""

import json
import os
import threading
from functools import cache
from itertools import count
from pathlib import Path
from queue import SimpleQueue

from nldebug.dap.wire import frames

SCHEMA = os.environ.get("DAP_SCHEMA")
"""The path of debugAdapterProtocol.json, from the protocol's own repository."""
PATIENCE = 90


class Refused(Exception):
    pass


@cache
def _validator(name):
    from jsonschema import Draft4Validator

    definitions = json.loads(Path(SCHEMA).read_text("utf-8"))["definitions"]
    return Draft4Validator({"$ref": f"#/definitions/{name}", "definitions": definitions})


def conform(message):
    name = message.get("event") or message["command"]
    name = name[0].upper() + name[1:] + message["type"].title()
    if SCHEMA:
        _validator(name if message.get("success", True) else "ErrorResponse").validate(message)


def framed(content):
    return b"Content-Length: %d\r\n\r\n%b" % (len(content), content)


class Client:
    def __init__(self, to_adapter, from_adapter):
        self.to_adapter, self._numbers = to_adapter, count(1)
        self.log, self._unread, self._arrivals = [], [], SimpleQueue()
        threading.Thread(target=self._read, args=[from_adapter], daemon=True).start()

    def _read(self, stream):
        try:
            for frame in frames(stream):
                self._arrivals.put(json.loads(frame))
            self._arrivals.put(EOFError("The adapter has gone."))
        except Exception as error:
            self._arrivals.put(error)

    def write(self, data):
        self.to_adapter.write(data)
        self.to_adapter.flush()

    def send(self, command, valid=True, **arguments):
        message = {"seq": next(self._numbers), "type": "request", "command": command}
        message["arguments"] = arguments
        if valid:
            conform(message)
        self.write(framed(json.dumps(message, ensure_ascii=False).encode()))
        return message["seq"]

    def take(self, wanted):
        while not (found := next(filter(wanted, self._unread), None)):
            message = self._arrivals.get(timeout=PATIENCE)
            if isinstance(message, Exception):
                raise message
            conform(message)
            self.log.append(message)
            self._unread.append(message)
        self._unread.remove(found)
        return found

    def response(self, number):
        response = self.take(lambda message: message.get("request_seq") == number)
        if not response["success"]:
            raise Refused(response["message"])
        return response["body"]

    def ask(self, command, **arguments):
        return self.response(self.send(command, **arguments))

    def event(self, name):
        return self.take(lambda message: message.get("event") == name)["body"]

    def wait_for_output(self, text):
        self.take(lambda m: m.get("event") == "output" and text in m["body"]["output"])

    def printed(self, category):
        bodies = [m["body"] for m in self.log if m.get("event") == "output"]
        return "".join(body["output"] for body in bodies if body["category"] == category)

    def move(self, command):
        self.ask(command, threadId=1)
        return self.event("stopped")

    def stack(self):
        return self.ask("stackTrace", threadId=1)["stackFrames"]

    def value(self, expression, frame=1, context="watch"):
        return self.ask("evaluate", expression=expression, frameId=frame, context=context)["result"]

    def type(self, line, frame=1):
        return self.value(line, frame, "repl")

    def scopes(self, frame=1):
        return {scope["name"]: scope for scope in self.ask("scopes", frameId=frame)["scopes"]}

    def parts(self, parent, **paging):
        found = self.ask("variables", variablesReference=parent["variablesReference"], **paging)
        return {variable["name"]: variable for variable in found["variables"]}

    def values(self, parent, **paging):
        return {name: each["value"] for name, each in self.parts(parent, **paging).items()}

    def set(self, parent, name, value):
        number = parent["variablesReference"]
        return self.ask("setVariable", variablesReference=number, name=name, value=value)["value"]

    def break_in(self, path, *points):
        found = self.ask("setBreakpoints", source={"path": str(path)}, breakpoints=[*points])
        return found["breakpoints"]

    def break_on(self, *names):
        points = [{"name": name} for name in names]
        return self.ask("setFunctionBreakpoints", breakpoints=points)["breakpoints"]

    def begin(self):
        self.ask("configurationDone")
        return self.event("stopped")
