"""Statements and expressions. Each word's `Syntax` says how many inputs follow it.

What a bracketed input is (a list, a block or an anonymous procedure) depends on the type that is
wanted of it, so it is skipped at first, and read once all the inputs have been counted.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.lexer import (
    END,
    LITERAL,
    WORD,
    CompileError,
    MissingFeature,
    Token,
    read_literal,
)
from nldebug.netlogo.builtin.syntax.nodes import Lambda, Local, Node, Syntax, Word
from nldebug.netlogo.builtin.syntax.vocabulary import Vocabulary
from nldebug.netlogo.builtin.types import ANY, COMMAND, LIST, OPTIONAL, REFERENCE, REPORTER, a_type

_BRACKETS = "<brackets>"
_LOWEST = -1
_MOST_LOCALS = 500
"""Each statement keeps its scope, so the cost grows with the square of their number."""


class _NoExpression(CompileError):
    """No expression starts here. Whoever wanted one may have a better message."""


class Parser:
    """Reads the tokens of one procedure's body into a syntax tree."""

    def __init__(
        self, vocabulary: Vocabulary, text: Sequence[Token], inputs: Sequence[Local]
    ) -> None:
        self._vocabulary = vocabulary
        self._text = text
        self._at = 0
        self._scope: Mapping[str, Local] = {}
        self._outside_lambda: Mapping[str, Local] = {}
        self._deep = False
        for local in inputs:
            local.is_input = True
            self._declare(local, text[0]._replace(text=local.name, value=local.name, kind=WORD))

    def commands(self) -> list[Node]:
        return self._statements(END)

    def reporter(self) -> Node:
        node = self._typed(self._expression(True, _LOWEST, ANY), ANY, "REPORT")
        if self._is_command(self._next):
            raise CompileError("No closing parenthesis for this open parenthesis.", self._next)
        if self._next.kind != END:
            raise CompileError("Expected a closing parenthesis here.", self._next)
        return node

    @property
    def _next(self) -> Token:
        return self._text[self._at]

    def _take(self) -> Token:
        token = self._text[self._at]
        self._at += token.kind != END
        return token

    def _word(self, token: Token) -> Word | None:
        return self._vocabulary.words.get(token.value) if token.kind == WORD else None

    def _is_command(self, token: Token) -> bool:
        return (word := self._word(token)) is not None and not word.syntax.result

    def _declare(self, local: Local, token: Token) -> Local:
        if token.kind != WORD:
            raise CompileError("Expected variable name here", token)
        self._vocabulary.require_unused(token, local=True)
        if local.name in self._scope:
            raise CompileError(f"There is already a local variable here called {token.name}", token)
        if len(self._scope) == _MOST_LOCALS:
            raise MissingFeature(f"more than {_MOST_LOCALS} local variables at once", token)
        self._scope = {**self._scope, local.name: local}
        return local

    @contextmanager
    def _inside(self, start: int) -> Iterator[None]:
        """Read from a skipped position, in a scope of its own."""
        saved = self._at, self._scope, self._outside_lambda, self._deep
        self._at = start
        yield
        self._at, self._scope, self._outside_lambda, self._deep = saved

    def _statements(self, closing: str) -> list[Node]:
        statements = []
        while self._next.kind != closing:
            statements.append(self._statement(False))
        return statements

    def _statement(self, parenthesised: bool) -> Node:
        token = self._take()
        if token.kind == "(":
            return self._closed(token, self._statement(True))
        word = self._word(token)
        if word is None and token.kind == WORD and token.value not in self._scope:
            raise self._vocabulary.undefined(token)
        if word is None or word.syntax.result:
            raise CompileError("Expected command.", token)
        if word.op in ("let", "set"):
            return self._assignment(word, token)
        deep = self._deep
        self._deep |= word.op in ("ask", "ask-concurrent")
        node = self._application(word, token, self._inputs(word.syntax, token, parenthesised))
        self._deep = deep
        return node

    def _assignment(self, word: Word, token: Token) -> Node:
        """Its arguments are the places, then the value. The subject says if they are a list."""
        several = self._next.kind == "["
        if several:
            start = self._at
            self._skip_brackets()
            names = self._text[start + 1 : self._at - 1]
            if any(name.kind == "[" for name in names):
                raise MissingFeature(f"nested lists of names in {token.value}", token)
            if not names:
                raise CompileError(
                    f"The list of variables names given to {token.name} must contain "
                    "at least one item.",
                    token,
                )
        else:
            names = [self._name() if word.op == "set" else self._take()]
        places = [self._place(name, several) for name in names] if word.op == "set" else []
        value = self._typed(self._input(word.syntax, token, ANY), ANY, token.name)
        node = self._node(word, token, places)
        if word.op == "let":
            shallow = not self._deep and token.value == "let"
            for name in names:
                local = self._declare(Local(name.value, shallow=shallow), name)
                places.append(Node(nodes.LOCAL, name, [], ANY, local))
        places.append(value)
        node.subject = several
        return node

    def _name(self) -> Token:
        """A variable's name, within any parentheses."""
        token = self._take()
        if token.kind != "(":
            return token
        name = self._name()
        if self._take().kind != ")":
            raise CompileError('This isn\'t something you can use "set" on.', token)
        return name

    def _place(self, name: Token, several: bool) -> Node:
        word = self._word(name)
        if word is None and name.kind == WORD:
            if several and name.value not in self._scope:
                raise CompileError(f"There is no variable called {name.name}.", name)
            node = self._local(name)
            node.subject.reassigned = True
            return node
        if word is None or word.op != nodes.VARIABLE:
            raise CompileError('This isn\'t something you can use "set" on.', name)
        return self._node(word, name, [])

    def _local(self, token: Token) -> Node:
        local = self._scope.get(token.value)
        if local is None:
            raise self._vocabulary.undefined(token)
        if token.value in self._outside_lambda and not local.is_input:
            local.shallow = False
        return Node(nodes.LOCAL, token, [], ANY, local)

    def _closed(self, opening: Token, node: Node) -> Node:
        closing = self._take()
        if closing.kind == END or (node.type and self._is_command(closing)):
            raise CompileError("No closing parenthesis for this open parenthesis.", opening)
        if closing.kind != ")":
            raise CompileError("Expected a closing parenthesis here.", closing)
        return node

    def _inputs(self, syntax: Syntax, token: Token, parenthesised: bool) -> list[Node]:
        right = syntax.right
        last = len(syntax.right) - 1
        inputs: list[Node] = []
        if parenthesised and syntax.variadic:
            while self._next.kind not in (")", END):
                goal = right[min(len(inputs), last)]
                if goal != REPORTER and (word := self._word(self._next)) and word.syntax.left:
                    if len(inputs) == syntax.default:
                        break
                    raise CompileError(
                        "To use a non-default number of inputs, "
                        "you need to put parentheses around this.",
                        token,
                    )
                inputs.append(self._input(syntax, token, goal))
            return inputs
        inputs = [self._input(syntax, token, right[min(n, last)]) for n in range(syntax.default)]
        if right and right[-1] & OPTIONAL and self._next.kind == "[":
            inputs.append(self._input(syntax, token, right[-1]))
        return inputs

    def _input(self, syntax: Syntax, token: Token, goal: int) -> Node:
        try:
            return self._expression(False, syntax.precedence if syntax.result else 0, goal)
        except _NoExpression:
            raise _missing_input(syntax, token) from None

    def _node(self, word: Word, token: Token, args: list[Node]) -> Node:
        node = Node(word.op, token, args, word.syntax.result, word.subject)
        node.word = word
        node.scope = self._scope
        return node

    def _application(self, word: Word, token: Token, inputs: list[Node]) -> Node:
        wanted = word.syntax.input_types(len(inputs))
        if wanted and wanted[-1] & OPTIONAL and len(inputs) < len(wanted):
            inputs.append(Node(nodes.COMMANDS, token, [], types.COMMAND_BLOCK))
        if len(inputs) < len(wanted):
            raise _missing_input(word.syntax, token)
        typed = [
            self._typed(node, goal, token.name) for node, goal in zip(inputs, wanted, strict=True)
        ]
        return self._node(word, token, typed)

    def _typed(self, node: Node, goal: int, name: str) -> Node:
        if node.op == _BRACKETS:
            with self._inside(node.subject):
                node = self._bracketed(node.token, goal)
        # Where an agent is wanted, NetLogo lets `nobody` through until the code runs.
        if not node.type & goal and not (node.type == types.NOBODY and goal & types.AGENT):
            got = node.type if goal & REFERENCE else node.type & ~REFERENCE
            raise CompileError(
                f"{name} expected this input to be {a_type(goal)}, but got {a_type(got)} instead",
                node.token,
            )
        return node

    def _expression(self, parenthesised: bool, precedence: int, goal: int) -> Node:
        node = self._operand(parenthesised, goal)
        while (word := self._word(self._next)) and word.syntax.left:
            if word.syntax.precedence + (word.op == "of") <= precedence:
                break
            token = self._take()
            node = self._application(word, token, [node, *self._inputs(word.syntax, token, False)])
        return node

    def _enclosed_expression(self, parenthesised: bool, goal: int) -> Node:
        try:
            return self._expression(parenthesised, _LOWEST, goal)
        except _NoExpression as error:
            raise CompileError(str(error), error.token) from None

    def _operand(self, parenthesised: bool, goal: int) -> Node:
        if self._next.kind == "[":
            node = Node(_BRACKETS, self._next, [], ANY, self._at + 1)
            self._skip_brackets()
            return node
        token = self._take()
        if token.kind == "(":
            return self._closed(token, self._enclosed_expression(True, goal))
        if token.kind == WORD and goal & types.SYMBOL:
            return Node(nodes.CONSTANT, token, [], types.SYMBOL, token.text)
        if token.kind == LITERAL:
            return _constant(token, token.value)
        if token.kind != WORD:
            raise _NoExpression("Expected reporter.", token)
        word = self._word(token)
        if word is None:
            return self._local(token)
        syntax = word.syntax
        if not syntax.result:
            if goal != COMMAND or word.op.startswith("__"):
                raise _NoExpression("Expected reporter.", token)
            return self._concise(word, token, syntax.default)
        if goal == REPORTER and not parenthesised and (syntax.default or syntax.left):
            return self._concise(word, token, syntax.minimum + bool(syntax.left))
        if syntax.left:
            if word.op != "-" or not parenthesised:
                raise _NoExpression("Missing input on the left.", token)
            word = self._vocabulary.negation
        return self._application(word, token, self._inputs(word.syntax, token, parenthesised))

    def _concise(self, word: Word, token: Token, count: int) -> Node:
        """`fd` or `+` standing for an anonymous procedure that passes on its inputs."""
        inputs = [Local(f"_{n}", shallow=False) for n in range(count)]
        args = [Node(nodes.LOCAL, token, [], ANY, local) for local in inputs]
        if word.op in ("let", "set"):
            raise CompileError('This isn\'t something you can use "set" on.', token)
        body = self._application(word, token, args)
        if not body.type:
            body = Node(nodes.COMMANDS, token, [body], types.COMMAND_BLOCK)
        return _lambda(token, body, Lambda(inputs, None))

    def _skip_brackets(self) -> None:
        opening = self._next
        depth = 0
        text = self._text
        for position in range(self._at, len(text)):
            kind = text[position].kind
            depth += (kind == "[") - (kind == "]")
            if not depth:
                self._at = position + 1
                return
        raise CompileError("No closing bracket for this open bracket.", opening)

    def _bracketed(self, opening: Token, goal: int) -> Node:
        if goal & types.CODE_BLOCK:
            start = self._at = self._at - 1
            self._skip_brackets()
            words = " ".join(token.text for token in self._text[start + 1 : self._at - 1])
            return Node(nodes.CONSTANT, opening, [], types.CODE_BLOCK, words)
        heading = self._lambda_heading()
        first = next(token for token in self._from_here() if token.kind != "(")
        commands = first.kind == "]" or self._is_command(first)
        if heading is None:
            if goal & types.REPORTER_BLOCK:
                body = self._reporter_block(goal)
                return Node(nodes.BLOCK, opening, [body], _block_type(body.type))
            if goal & types.COMMAND_BLOCK:
                return self._command_block(opening)
            if goal & LIST:
                return _constant(opening, read_literal(opening, self._from_here()))
            if not goal & (COMMAND if commands else REPORTER):
                raise CompileError(
                    f"Expected {a_type(goal)} here, rather than a list or block.", opening
                )
        names, printed = heading or ([], "")
        self._outside_lambda = self._scope
        self._deep = True
        inputs = [self._declare(Local(name.value, shallow=False), name) for name in names]
        body = self._command_block(opening) if commands else self._reporter_block(ANY)
        return _lambda(opening, body, Lambda(inputs, printed))

    def _from_here(self) -> Iterator[Token]:
        return (self._text[position] for position in range(self._at, len(self._text)))

    def _lambda_heading(self) -> tuple[list[Token], str] | None:
        """Take `x ->` or `[x y] ->`, if it is there: the names, and how they are printed."""
        bracketed = self._next.kind == "["
        start = end = self._at + bracketed
        while self._text[end].kind in (WORD, LITERAL) and not self._text[end].is_word("->"):
            end += 1
        arrow = end + (bracketed and self._text[end].kind == "]")
        if not self._text[arrow].is_word("->") or (bracketed and arrow == end):
            return None
        names = list(self._text[start:end])
        if len(names) > 1 and not bracketed:
            raise CompileError(
                "An anonymous procedures of two or more arguments "
                "must enclose its argument list in brackets",
                names[0],
            )
        self._at = arrow + 1
        printed = " ".join(name.text for name in names)
        return names, (f"[{printed}] ->" if bracketed else f"{printed} ->".lstrip())

    def _command_block(self, opening: Token) -> Node:
        return Node(nodes.COMMANDS, opening, self._statements("]"), types.COMMAND_BLOCK)

    def _reporter_block(self, goal: int) -> Node:
        body = self._typed(self._enclosed_expression(False, goal), ANY, "")
        if self._next.kind != "]":
            raise CompileError("Expected closing bracket.", self._next)
        return body


def _constant(token: Token, value: types.Logo) -> Node:
    mask = types.PLAIN_TYPES.get(type(value), types.NOBODY)
    return Node(nodes.CONSTANT, token, [], mask, value)


def _lambda(token: Token, body: Node, subject: Lambda) -> Node:
    return Node(
        nodes.LAMBDA, token, [body], COMMAND if body.op == nodes.COMMANDS else REPORTER, subject
    )


def _block_type(result: int) -> int:
    if result == types.BOOLEAN:
        return types.BOOLEAN_BLOCK
    if result == types.NUMBER:
        return types.NUMBER_BLOCK
    return types.REPORTER_BLOCK if result & (types.BOOLEAN | types.NUMBER) else types.OTHER_BLOCK


def _missing_input(syntax: Syntax, token: Token) -> CompileError:
    inputs = f"{syntax.default} input{'s' * (syntax.default > 1)}"
    if syntax.variadic and not syntax.minimum:
        inputs += " on the right or any number of inputs when surrounded by parentheses"
    else:
        inputs = "at least " * syntax.variadic + inputs + " on the right" * bool(syntax.left)
    *others, last = names = [a_type(mask).replace("anything", "any input") for mask in syntax.right]
    if set(names) != {"any input"}:
        inputs += f", {', '.join(others)} and {last}" if others else f", {last}"
    return CompileError(f"{token.name} expected {inputs}.", token)
