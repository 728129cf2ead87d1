"""As much of libclang as it takes to list the methods that a source declares and mentions."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_uint, c_void_p
from pathlib import Path
from typing import Any, cast

LIBRARY = "libclang-19.so.19"

# Values of CXCursorKind, CXChildVisitResult and CXDiagnosticSeverity.
CLASSES = {2, 3, 4, 31, 32}
METHOD, NAMESPACE, FUNCTION_TEMPLATE, CALL, UNIT = 21, 22, 30, 103, 350
LINKAGE_BLOCK, UNEXPOSED_EXPRESSION = 23, 100
CONTINUE, RECURSE = 1, 2
ERROR = 3


class Cursor(Structure):
    _fields_ = (("kind", c_int), ("xdata", c_int), ("data", c_void_p * 3))


class Location(Structure):
    _fields_ = (("pointers", c_void_p * 2), ("data", c_uint))


class String(Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


Visitor = ctypes.CFUNCTYPE(c_int, Cursor, Cursor, c_void_p)
LOCATION_PARTS = [Location, POINTER(c_void_p), c_void_p, c_void_p, POINTER(c_uint)]
SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "createIndex": (c_void_p, [c_int, c_int]),
    "parseTranslationUnit": (
        c_void_p,
        [c_void_p, c_char_p, POINTER(c_char_p), c_int, c_void_p, c_uint, c_uint],
    ),
    "disposeTranslationUnit": (None, [c_void_p]),
    "getNumDiagnostics": (c_uint, [c_void_p]),
    "getDiagnostic": (c_void_p, [c_void_p, c_uint]),
    "getDiagnosticSeverity": (c_int, [c_void_p]),
    "formatDiagnostic": (String, [c_void_p, c_uint]),
    "getTranslationUnitCursor": (Cursor, [c_void_p]),
    "visitChildren": (c_uint, [Cursor, Visitor, c_void_p]),
    "getCursorReferenced": (Cursor, [Cursor]),
    "getCursorSemanticParent": (Cursor, [Cursor]),
    "getCursorSpelling": (String, [Cursor]),
    "getCursorLocation": (Location, [Cursor]),
    "getOverriddenCursors": (None, [Cursor, POINTER(POINTER(Cursor)), POINTER(c_uint)]),
    "getSpellingLocation": (None, LOCATION_PARTS),
    "getExpansionLocation": (None, LOCATION_PARTS),
    "getFileName": (String, [c_void_p]),
    "getCString": (c_char_p, [String]),
    "disposeString": (None, [String]),
}


class Clang:
    def __init__(self) -> None:
        library = ctypes.CDLL(LIBRARY)
        self.call = {name: library[f"clang_{name}"] for name in SIGNATURES}
        for name, (result, arguments) in SIGNATURES.items():
            self.call[name].restype, self.call[name].argtypes = result, arguments
        self.index = self.call["createIndex"](0, 0)

    def walk(
        self, source: Path, options: Sequence[str], visit: Callable[[Cursor, Cursor], bool]
    ) -> list[str]:
        """`visit` gets each cursor and its parent, and says whether to go inside. Returns the errors."""
        arguments = (c_char_p * len(options))(*(option.encode() for option in options))
        unit = self.call["parseTranslationUnit"](
            self.index, bytes(source), arguments, len(options), None, 0, 0
        )
        if not unit:
            return [f"{source}: not parsed"]
        found = [self.call["getDiagnostic"](unit, at) for at in range(self.call["getNumDiagnostics"](unit))]
        found = [it for it in found if self.call["getDiagnosticSeverity"](it) >= ERROR]
        errors = [self.text(self.call["formatDiagnostic"](it, 1)) for it in found]
        if not errors:
            visitor = Visitor(lambda cursor, parent, _: RECURSE if visit(cursor, parent) else CONTINUE)
            self.call["visitChildren"](self.call["getTranslationUnitCursor"](unit), visitor, None)
        self.call["disposeTranslationUnit"](unit)
        return errors

    def text(self, string: String) -> str:
        raw: bytes = self.call["getCString"](string) or b""
        self.call["disposeString"](string)
        return raw.decode(errors="replace")

    def name(self, cursor: Cursor) -> str:
        return self.text(self.call["getCursorSpelling"](cursor))

    def referenced(self, cursor: Cursor) -> Cursor:
        return cast(Cursor, self.call["getCursorReferenced"](cursor))

    def parent(self, cursor: Cursor) -> Cursor:
        return cast(Cursor, self.call["getCursorSemanticParent"](cursor))

    def overridden(self, method: Cursor) -> Iterator[Cursor]:
        cursors, count = POINTER(Cursor)(), c_uint()
        self.call["getOverriddenCursors"](method, byref(cursors), byref(count))
        return (cursors[at] for at in range(count.value))

    def spelled_at(self, cursor: Cursor) -> tuple[str, int]:
        """The file and the offset of its name, which may be in the definition of a macro."""
        return self.place("getSpellingLocation", cursor)

    def expanded_at(self, cursor: Cursor) -> tuple[str, int]:
        return self.place("getExpansionLocation", cursor)

    def place(self, function: str, cursor: Cursor) -> tuple[str, int]:
        file, offset = c_void_p(), c_uint()
        self.call[function](self.call["getCursorLocation"](cursor), byref(file), None, None, byref(offset))
        return self.text(self.call["getFileName"](file)), offset.value
