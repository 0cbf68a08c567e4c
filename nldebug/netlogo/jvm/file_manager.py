"""A `FileManager` for NetLogo that calls Python only where a file's name matters.

A proxy would call Python for every line that is read or written. So this generates Java classes,
with the ASM library that NetLogo's own compiler uses.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import jpype

from nldebug.netlogo.jvm.machine import java

CLASS_NAME = "NldebugFileManager"
_MANAGER = "org/nlogo/nvm/FileManager"
_FILE = "org/nlogo/core/File"
_MODE = "Lorg/nlogo/core/FileMode;"
_OBJECT = "Ljava/lang/Object;"
_FIELDS = {
    "usual": f"L{_MANAGER};",
    "python": f"L{_MANAGER};",
    "writers": "Ljava/util/Map;",
    "writerField": "Ljava/lang/reflect/Field;",
}
_REPLACED = ("attachPrefix", "fileExists", "deleteFile")
_READING = ("eof", "read", "readLine", "readChars")


def intercept(workspace: Any, methods: Mapping[str, Callable[..., Any]], writers: Any) -> None:
    """Give a workspace a file manager that passes most calls on to its usual one.

    `attachPrefix`, `fileExists` and `deleteFile` go to `methods` instead. So does `ensureMode`,
    before the first read or write of each opened file, unless it is a write and the Java map
    `writers` has a writer for the file's absolute path.
    """
    manager = _manager_class().getConstructor().newInstance()
    manager.usual = workspace.fileManager()
    manager.python = jpype.JProxy("org.nlogo.nvm.FileManager", dict=dict(methods))
    manager.writers = writers
    manager.writerField = writer_field()
    owner = workspace.getClass()
    while not (fields := [f for f in owner.getDeclaredFields() if f.getName() == "fileManager"]):
        owner = owner.getSuperclass()
    fields[0].setAccessible(True)
    fields[0].set(workspace, manager)


@cache
def writer_field() -> Any:
    """Where an opened file keeps its PrintWriter."""
    field = java("org.nlogo.api.LocalFile").class_.getDeclaredField("w")
    field.setAccessible(True)
    return field


@cache
def reusable_writer() -> Any:
    """A class of PrintWriter whose `close` only flushes."""
    op = _asm("Opcodes")
    name = "NldebugWriter"
    parent = "java/io/PrintWriter"
    writer = _begin_class(name, parent, "(Ljava/io/Writer;)V")
    code = writer.visitMethod(op.ACC_PUBLIC, "close", "()V", None, None)
    code.visitVarInsn(op.ALOAD, 0)
    code.visitMethodInsn(op.INVOKEVIRTUAL, parent, "flush", "()V", False)
    code.visitInsn(op.RETURN)
    code.visitMaxs(0, 0)
    return jpype.JClass(_load(name, writer))


@cache
def _manager_class() -> Any:
    writer = _begin_class(CLASS_NAME, "java/lang/Object", "()V", _MANAGER)
    for field, kind in _FIELDS.items():
        writer.visitField(_asm("Opcodes").ACC_PUBLIC, field, kind, None, None)
    for method in java("org.nlogo.nvm.FileManager").class_.getMethods():
        _add_method(writer, method)
    return _load(CLASS_NAME, writer)


def _asm(name: str) -> Any:
    return java(f"org.objectweb.asm.{name}")


def _begin_class(name: str, parent: str, constructor: str, *interfaces: str) -> Any:
    """A class with one of its parent's constructors. One for Java 5 needs no stack maps."""
    op = _asm("Opcodes")
    writer = _asm("ClassWriter")(_asm("ClassWriter").COMPUTE_MAXS)
    writer.visit(op.V1_5, op.ACC_PUBLIC, name, None, parent, interfaces)
    code = writer.visitMethod(op.ACC_PUBLIC, "<init>", constructor, None, None)
    code.visitVarInsn(op.ALOAD, 0)
    _push_arguments(code, constructor)
    code.visitMethodInsn(op.INVOKESPECIAL, parent, "<init>", constructor, False)
    code.visitInsn(op.RETURN)
    code.visitMaxs(0, 0)
    return writer


def _load(name: str, writer: Any) -> Any:
    parent = java("java.lang.ClassLoader").getSystemClassLoader()
    loader = java("org.nlogo.generate.CustomClassLoader")(parent)
    return loader.loadBytecodeClass(name, writer.toByteArray())


def _add_method(writer: Any, method: Any) -> None:
    op = _asm("Opcodes")
    name = str(method.getName())
    descriptor = _asm("Type").getMethodDescriptor(method)
    code = writer.visitMethod(op.ACC_PUBLIC, name, descriptor, None, None)
    if name in _READING:
        _open_at_first_use(code, "Read")
    elif name == "ensureMode":  # Only the primitives that write call it.
        _open_at_first_use(code, "Append")
    _push_field(code, "python" if name in _REPLACED else "usual")
    _push_arguments(code, descriptor)
    code.visitMethodInsn(op.INVOKEINTERFACE, _MANAGER, name, descriptor, True)
    code.visitInsn(_asm("Type").getReturnType(method).getOpcode(op.IRETURN))
    code.visitMaxs(0, 0)


def _open_at_first_use(code: Any, mode: str) -> None:
    """if (usual.currentFile.isDefined && file.mode == None) python.ensureMode(mode)"""
    op = _asm("Opcodes")
    done = _asm("Label")()
    _push_optional_file(code)
    code.visitMethodInsn(op.INVOKEVIRTUAL, "scala/Option", "isDefined", "()Z", False)
    code.visitJumpInsn(op.IFEQ, done)
    _push_file(code)
    code.visitMethodInsn(op.INVOKEVIRTUAL, _FILE, "mode", f"(){_MODE}", False)
    _push_mode(code, "None")
    code.visitJumpInsn(op.IF_ACMPNE, done)
    if mode == "Append":
        _reuse_writer(code, done)
    _push_field(code, "python")
    _push_mode(code, mode)
    code.visitMethodInsn(op.INVOKEINTERFACE, _MANAGER, "ensureMode", f"({_MODE})V", True)
    code.visitLabel(done)


def _reuse_writer(code: Any, done: Any) -> None:
    """If `writers` has one for the file: file.w = it, file.mode = Append, and go to `done`."""
    op = _asm("Opcodes")
    missing = _asm("Label")()
    writer = 2
    _push_field(code, "writers")
    _push_file(code)
    code.visitMethodInsn(op.INVOKEVIRTUAL, _FILE, "getAbsolutePath", "()Ljava/lang/String;", False)
    code.visitMethodInsn(op.INVOKEINTERFACE, "java/util/Map", "get", f"({_OBJECT}){_OBJECT}", True)
    code.visitVarInsn(op.ASTORE, writer)
    code.visitVarInsn(op.ALOAD, writer)
    code.visitJumpInsn(op.IFNULL, missing)
    _push_field(code, "writerField")
    _push_file(code)
    code.visitVarInsn(op.ALOAD, writer)
    setter = f"({_OBJECT}{_OBJECT})V"
    code.visitMethodInsn(op.INVOKEVIRTUAL, "java/lang/reflect/Field", "set", setter, False)
    _push_file(code)
    _push_mode(code, "Append")
    code.visitMethodInsn(op.INVOKEVIRTUAL, _FILE, "mode_$eq", f"({_MODE})V", False)
    code.visitJumpInsn(op.GOTO, done)
    code.visitLabel(missing)


def _push_arguments(code: Any, descriptor: str) -> None:
    for slot, argument in enumerate(_asm("Type").getArgumentTypes(descriptor), start=1):
        code.visitVarInsn(argument.getOpcode(_asm("Opcodes").ILOAD), slot)


def _push_field(code: Any, field: str) -> None:
    op = _asm("Opcodes")
    code.visitVarInsn(op.ALOAD, 0)
    code.visitFieldInsn(op.GETFIELD, CLASS_NAME, field, _FIELDS[field])


def _push_optional_file(code: Any) -> None:
    op = _asm("Opcodes")
    _push_field(code, "usual")
    code.visitMethodInsn(op.INVOKEINTERFACE, _MANAGER, "currentFile", "()Lscala/Option;", True)


def _push_file(code: Any) -> None:
    op = _asm("Opcodes")
    _push_optional_file(code)
    code.visitMethodInsn(op.INVOKEVIRTUAL, "scala/Option", "get", f"(){_OBJECT}", False)
    code.visitTypeInsn(op.CHECKCAST, _FILE)


def _push_mode(code: Any, mode: str) -> None:
    owner = f"org/nlogo/core/FileMode${mode}$"
    code.visitFieldInsn(_asm("Opcodes").GETSTATIC, owner, "MODULE$", f"L{owner};")
