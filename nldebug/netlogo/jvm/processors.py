"""Which processor a program or library was built for, from the header of its file."""

import platform
import struct
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

_X86_64 = "x86-64"
_X86 = "32-bit x86"
_ARM64 = "ARM64"
_ARM = "32-bit ARM"
_ELF = {0x3E: _X86_64, 0x03: _X86, 0xB7: _ARM64, 0x28: _ARM}
_MACH_O = {0x1000007: _X86_64, 0x7: _X86, 0x100000C: _ARM64}
_PE = {0x8664: _X86_64, 0x14C: _X86, 0xAA64: _ARM64}
_HEADER_BYTES = 4096


def processors(binary: Path) -> list[str]:
    """Several for a universal binary of macOS, and none if the file does not say."""
    with suppress(OSError, struct.error), binary.open("rb") as file:
        names, numbers = _machine_numbers(file.read(_HEADER_BYTES))
        return [names.get(number, f"processor {number:#x}") for number in numbers]
    return []


@cache
def own_processor() -> str | None:
    """That of this process, which under emulation is not the machine's."""
    built_for = processors(Path(sys.executable))
    if len(built_for) > 1:
        return {"arm64": _ARM64, "x86_64": _X86_64}.get(platform.machine())
    return next(iter(built_for), None)


def _machine_numbers(header: bytes) -> tuple[dict[int, str], list[int]]:
    if header.startswith(b"\x7fELF"):
        return _ELF, [*struct.unpack_from("<H", header, 18)]
    if header.startswith((b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")):
        return _MACH_O, [*struct.unpack_from("<I", header, 4)]
    if header.startswith(b"\xca\xfe\xba\xbe"):
        (count,) = struct.unpack_from(">I", header, 4)
        return _MACH_O, [struct.unpack_from(">I", header, 8 + 20 * n)[0] for n in range(count)]
    if header.startswith(b"MZ"):
        (signature,) = struct.unpack_from("<I", header, 0x3C)
        return _PE, [*struct.unpack_from("<H", header, signature + 4)]
    return {}, []
