"""What the package knows of the headers, against the compiler."""

import ctypes
import re
import subprocess
from typing import get_args

from shapes import ROOT

from clustess import _context, _displacement, _frame, _library, _mesh, _structs

STRUCTS = [
    own
    for own in vars(_structs).values()
    if isinstance(own, type) and own.__module__ == _structs.__name__
    if own not in (_structs.Sized, _structs.Record)
]
ENUMS = {
    "BACKEND": _context.Backend,
    "SCHEME": _mesh.Scheme,
    "BOUNDARY": _mesh.Boundary,
    "UV_LINEAR": _mesh.UvInterpolation,
    "WARNING": _mesh.WarningKind,
    "DISPLACE": _displacement.DisplacementKind,
    "WRAP": _displacement.Wrap,
    "PRIMVAR": _frame.Interpolation,
}


def claims_about(struct):
    name = "clustess" + re.sub("([A-Z])", r"_\1", struct.__name__).lower()
    yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
    for field, kind in struct._fields_:
        member = f"(({name} *)0)->{field}"
        yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
        yield f"sizeof({member}) == {ctypes.sizeof(kind)}"
        yield f"_Generic({member}, float: 1, default: 0) == {int(kind is ctypes.c_float)}"
        if issubclass(struct, _structs.Sized) and field != "reserved":
            defaults = name.removesuffix("_options") + "_defaults()"
            start, size = getattr(struct, field).offset, ctypes.sizeof(kind)
            text = "".join(f"\\x{byte:02x}" for byte in bytes(struct())[start : start + size])
            yield f'!memcmp(&({name}[]){{{defaults}}}[0].{field}, "{text}", {size})'


def test_layouts_defaults_and_numbers_are_the_headers(tmp_path):
    claims = [claim for struct in STRUCTS for claim in claims_about(struct)]
    for prefix, names in ENUMS.items():
        claims += [f"CLUSTESS_{prefix}_{n.upper()} == {i}" for i, n in enumerate(get_args(names))]
    for name in ("MAX_UV_SETS", "MAX_MAP_SIDE", "MAX_RATE"):
        claims.append(f"CLUSTESS_{name} == {getattr(_structs, name)}")
    body = "".join(f"assert({claim});\n" for claim in claims)
    includes = "#include <clustess/clustess.h>\n#include <assert.h>\n#include <string.h>\n"
    (tmp_path / "claims.c").write_text(f"{includes}int main(void) {{\n{body}}}")
    subprocess.run(["cc", "-w", f"-I{ROOT}/include", "claims.c"], cwd=tmp_path, check=True)
    assert len(claims) > 700
    assert subprocess.run(["./a.out"], cwd=tmp_path).returncode == 0


def test_arguments_are_the_headers():
    header = (ROOT / "include/clustess/clustess.h").read_text()
    kinds = {"uint32_t": "u", "size_t": "s", "clustess_span": "S"}
    for name, letters in _library._ARGUMENTS.items():
        declared = re.search(rf"\bclustess_{name}\(([^)]*)\);", header)[1].split(",")
        assert ["p" if "*" in own else kinds[own.split()[0]] for own in declared] == [*letters, "p"]
