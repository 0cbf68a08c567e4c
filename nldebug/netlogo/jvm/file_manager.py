"""A `FileManager` for NetLogo that calls Python only where a file's name matters.

A proxy would call Python for every line that is read or written. So this generates a Java class,
with the ASM library that NetLogo's own compiler uses.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import jpype

from nldebug.netlogo.jvm.machine import java

CLASS_NAME = "NldebugFileManager"
_INTERFACE = "org/nlogo/nvm/FileManager"
_FIELD_TYPE = f"L{_INTERFACE};"
_REPLACED = ("attachPrefix", "fileExists", "deleteFile")
_READING = ("eof", "read", "readLine", "readChars")
_WRITING = ("ensureMode",)


def intercept(workspace: Any, methods: Mapping[str, Callable[..., Any]]) -> None:
    """Give a workspace a file manager that passes most calls on to its usual one.

    `attachPrefix`, `fileExists` and `deleteFile` go to `methods` instead. So does `ensureMode`,
    before the first read or write of each opened file.
    """
    manager = _manager_class().getConstructor().newInstance()
    manager.usual = workspace.fileManager()
    manager.python = jpype.JProxy(_INTERFACE.replace("/", "."), dict=dict(methods))
    owner = workspace.getClass()
    while not (fields := [f for f in owner.getDeclaredFields() if f.getName() == "fileManager"]):
        owner = owner.getSuperclass()
    fields[0].setAccessible(True)
    fields[0].set(workspace, manager)


@cache
def _manager_class() -> Any:
    op, writer_class = java("org.objectweb.asm.Opcodes"), java("org.objectweb.asm.ClassWriter")
    writer = writer_class(writer_class.COMPUTE_MAXS)
    # A class for Java 5 needs no stack maps.
    writer.visit(op.V1_5, op.ACC_PUBLIC, CLASS_NAME, None, "java/lang/Object", [_INTERFACE])
    for field in ("usual", "python"):
        writer.visitField(op.ACC_PUBLIC, field, _FIELD_TYPE, None, None)
    constructor = writer.visitMethod(op.ACC_PUBLIC, "<init>", "()V", None, None)
    constructor.visitVarInsn(op.ALOAD, 0)
    constructor.visitMethodInsn(op.INVOKESPECIAL, "java/lang/Object", "<init>", "()V", False)
    constructor.visitInsn(op.RETURN)
    constructor.visitMaxs(0, 0)
    for method in java(_INTERFACE.replace("/", ".")).class_.getMethods():
        _add_method(writer, method)
    parent = java("java.lang.ClassLoader").getSystemClassLoader()
    loader = java("org.nlogo.generate.CustomClassLoader")(parent)
    return loader.loadBytecodeClass(CLASS_NAME, writer.toByteArray())


def _add_method(writer: Any, method: Any) -> None:
    op, types = java("org.objectweb.asm.Opcodes"), java("org.objectweb.asm.Type")
    name, descriptor = str(method.getName()), types.getMethodDescriptor(method)
    code = writer.visitMethod(op.ACC_PUBLIC, name, descriptor, None, None)
    if name in _READING + _WRITING:
        _call_python_at_first_use(code, "Read" if name in _READING else "Append")
    _push_field(code, "python" if name in _REPLACED else "usual")
    for slot, argument in enumerate(types.getArgumentTypes(method), start=1):
        code.visitVarInsn(argument.getOpcode(op.ILOAD), slot)
    code.visitMethodInsn(op.INVOKEINTERFACE, _INTERFACE, name, descriptor, True)
    code.visitInsn(types.getReturnType(method).getOpcode(op.IRETURN))
    code.visitMaxs(0, 0)


def _call_python_at_first_use(code: Any, mode: str) -> None:
    """if (usual.hasCurrentFile && usual.currentFile.get.mode == None) python.ensureMode(mode)"""
    op, done = java("org.objectweb.asm.Opcodes"), java("org.objectweb.asm.Label")()
    file, file_mode = "org/nlogo/core/File", "Lorg/nlogo/core/FileMode;"
    _push_current_file(code)
    code.visitMethodInsn(op.INVOKEVIRTUAL, "scala/Option", "isDefined", "()Z", False)
    code.visitJumpInsn(op.IFEQ, done)
    _push_current_file(code)
    code.visitMethodInsn(op.INVOKEVIRTUAL, "scala/Option", "get", "()Ljava/lang/Object;", False)
    code.visitTypeInsn(op.CHECKCAST, file)
    code.visitMethodInsn(op.INVOKEVIRTUAL, file, "mode", f"(){file_mode}", False)
    _push_mode(code, "None")
    code.visitJumpInsn(op.IF_ACMPNE, done)
    _push_field(code, "python")
    _push_mode(code, mode)
    code.visitMethodInsn(op.INVOKEINTERFACE, _INTERFACE, "ensureMode", f"({file_mode})V", True)
    code.visitLabel(done)


def _push_field(code: Any, field: str) -> None:
    op = java("org.objectweb.asm.Opcodes")
    code.visitVarInsn(op.ALOAD, 0)
    code.visitFieldInsn(op.GETFIELD, CLASS_NAME, field, _FIELD_TYPE)


def _push_current_file(code: Any) -> None:
    op = java("org.objectweb.asm.Opcodes")
    _push_field(code, "usual")
    code.visitMethodInsn(op.INVOKEINTERFACE, _INTERFACE, "currentFile", "()Lscala/Option;", True)


def _push_mode(code: Any, mode: str) -> None:
    op, owner = java("org.objectweb.asm.Opcodes"), f"org/nlogo/core/FileMode${mode}$"
    code.visitFieldInsn(op.GETSTATIC, owner, "MODULE$", f"L{owner};")
