"""Small additions to two of NetLogo's classes, made in memory before Java first loads them.

NetLogo forgets who ran a `with` or `of`, and keeps errors in plot code to itself. The additions
only record these, so the run is the same. NetLogo's own copy of ASM does the editing.
"""

from collections.abc import Callable, Sequence
from typing import Any

import jpype

ORIGIN = "nldebugOrigin"
"""A field of a context that runs a block such as that of `with`: the context that waits for it."""
WAITS_IN = "nldebugActivation"
WAITS_AT = "nldebugAddress"
"""Fields of a context: where it last began to wait for a block. An error unwinds its own."""
PLOT_LISTENER = "nldebugListener"
"""A static field of the plot manager, which is given each plot or pen that fails, and its error."""

_CONTEXT = "org/nlogo/nvm/Context"
_PLOT_MANAGER = "org/nlogo/plot/PlotManager"
_CONSUMER = "java/util/function/BiConsumer"
_CONTEXT_FIELDS = {
    ORIGIN: f"L{_CONTEXT};",
    WAITS_IN: "Lorg/nlogo/nvm/Activation;",
    WAITS_AT: "I",
}
_TYPES = _CONTEXT_FIELDS | {"activation": _CONTEXT_FIELDS[WAITS_IN], "ip": "I"}

# From the Java Virtual Machine Specification.
_PUBLIC = 0x1
_STATIC = 0x8
_ALOAD = 0x19
_POP = 0x57
_DUP = 0x59
_DUP_X2 = 0x5B
_DUP2 = 0x5C
_ARETURN = 0xB0
_RETURN = 0xB1
_GETSTATIC = 0xB2
_GETFIELD = 0xB4
_PUTFIELD = 0xB5
_INVOKEINTERFACE = 0xB9


def extend_classes() -> None:
    _redefine(_CONTEXT, "org.nlogo.nvm.HaltException", _extend_context)
    _redefine(_PLOT_MANAGER, "org.nlogo.plot.PlotPoint", _extend_plot_manager)


def _redefine(name: str, neighbor: str, edit: Callable[[Any], None]) -> None:
    """Java defines a class on behalf of another in the same package, its `neighbor`."""
    loader = jpype.JClass("java.lang.ClassLoader").getSystemClassLoader()
    beside = jpype.JClass("java.lang.Class").forName(neighbor, False, loader)
    tree = _asm("tree.ClassNode")
    with loader.getResourceAsStream(f"{name}.class") as original:
        _asm("ClassReader", original).accept(tree, 0)
    edit(tree)
    compute_stack_sizes = 1
    writer = _asm("ClassWriter", compute_stack_sizes)
    tree.accept(writer)
    handles = jpype.JClass("java.lang.invoke.MethodHandles")
    handles.privateLookupIn(beside, handles.lookup()).defineClass(writer.toByteArray())


def _extend_context(tree: Any) -> None:
    for name, descriptor in _CONTEXT_FIELDS.items():
        tree.fields.add(_asm("tree.FieldNode", _PUBLIC, name, descriptor, None, None))
    for method in tree.methods:
        code = method.instructions
        if method.name == "<init>" and str(method.desc).startswith(f"(L{_CONTEXT};"):
            link = [_load(0), _load(1), _field(_PUTFIELD, ORIGIN)]
            code.insertBefore(_return_in(code), _listed([*link, *_note_waiting(1)]))
        elif method.name in ("runExclusiveJob", "makeConcurrentJob"):
            code.insert(_listed(_note_waiting(0)))
        elif method.name == "copy":  # An error holds a copy of its context.
            link = [_plain(_DUP), _load(0), _field(_GETFIELD, ORIGIN), _field(_PUTFIELD, ORIGIN)]
            code.insertBefore(_return_in(code), _listed(link))


def _note_waiting(context: int) -> list[Any]:
    """Instructions for the context in a local variable."""
    code = []
    for source, target in ("activation", WAITS_IN), ("ip", WAITS_AT):
        code += [_load(context), _plain(_DUP), _field(_GETFIELD, source), _field(_PUTFIELD, target)]
    return code


def _extend_plot_manager(tree: Any) -> None:
    listener = PLOT_LISTENER, f"L{_CONSUMER};"
    tree.fields.add(_asm("tree.FieldNode", _PUBLIC | _STATIC, *listener, None, None))
    accept = _CONSUMER, "accept", "(Ljava/lang/Object;Ljava/lang/Object;)V", True
    method_call = jpype.JClass("org.objectweb.asm.tree.MethodInsnNode")
    for method in tree.methods:
        code = method.instructions
        if method.name == "compileAllPlots":  # Given any error, NetLogo would not open the model.
            nil = "scala/collection/immutable/Nil$"
            none = _asm("tree.FieldInsnNode", _GETSTATIC, nil, "MODULE$", f"L{nil};")
            code.insertBefore(_return_in(code), _listed([_plain(_POP), none]))
        for call in code.toArray():
            if isinstance(call, method_call) and call.name == "runtimeError_$eq":
                tell = [
                    _plain(_DUP2),
                    _asm("tree.FieldInsnNode", _GETSTATIC, _PLOT_MANAGER, *listener),
                    _plain(_DUP_X2),
                    _plain(_POP),
                    method_call(_INVOKEINTERFACE, *accept),
                ]
                code.insertBefore(call, _listed(tell))


def _return_in(code: Any) -> Any:
    return next(each for each in code.toArray() if each.getOpcode() in (_ARETURN, _RETURN))


def _asm(name: str, *arguments: object) -> Any:
    return jpype.JClass(f"org.objectweb.asm.{name}")(*arguments)


def _plain(opcode: int) -> Any:
    return _asm("tree.InsnNode", opcode)


def _load(variable: int) -> Any:
    return _asm("tree.VarInsnNode", _ALOAD, variable)


def _field(opcode: int, name: str) -> Any:
    return _asm("tree.FieldInsnNode", opcode, _CONTEXT, name, _TYPES[name])


def _listed(instructions: Sequence[Any]) -> Any:
    listed = _asm("tree.InsnList")
    for instruction in instructions:
        listed.add(instruction)
    return listed
