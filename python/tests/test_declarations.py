"""<tupelo/pjrt_api.h> against the header in OpenXLA's xla-cpu-pjrt package."""

import re
import subprocess
from importlib.metadata import files
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_offsets_and_numbers_equal_the_official_ones():
    header = next(file.locate() for file in files("xla-cpu-pjrt") if file.name == "pjrt_c_api.h")
    official = re.sub(r"//.*", "", header.read_text())
    ours = (ROOT / "accel/include/tupelo/pjrt_api.h").read_text()
    rows = (
        (ROOT / "accel/include/tupelo/pjrt_api.def").read_text().split("*/")[1].split("\nTP_PJRT")
    )
    structs = {
        "tp_pjrt_named_value": "PJRT_NamedValue",
        "tp_pjrt_program": "PJRT_Program",
        "tp_pjrt_tiled_layout": "PJRT_Buffer_MemoryLayout_Tiled",
        "tp_pjrt_layout": "PJRT_Buffer_MemoryLayout",
        "tp_pjrt_execute_options": "PJRT_ExecuteOptions",
    }
    bodies = {name: re.search(rf"struct {name} {{(.*?)\n}}", ours, re.S)[1] for name in structs}
    checks = []
    for name, body in (re.search(r"\((\w+)(.*)", row, re.S).groups() for row in rows[1:]):
        if f"(PJRT_{name})" in official:
            checks.append(f"offsetof(tp_pjrt_api, {name}) == offsetof(PJRT_Api, PJRT_{name})")
            structs[f"tp_pjrt_{name}_args"] = f"PJRT_{name}_Args"
            bodies[f"tp_pjrt_{name}_args"] = body
    # The package's header is older than ours, and lacks these fields.
    newer = {"is_mutable", "load_options", "TP_PJRT_HEADER"}
    for name, body in bodies.items():
        for pointer, plain in re.findall(r"\(\*(\w+)\)\(.*?\);|(\w+);", body):
            if (field := pointer or plain) not in newer:
                checks.append(f"offsetof({name}, {field}) == offsetof({structs[name]}, {field})")
    for name in re.findall(r"X\((\w+), \d", ours):
        if f"PJRT_Buffer_Type_{name}," in official:
            checks.append(f"(int)TP_PJRT_{name} == (int)PJRT_Buffer_Type_{name}")
    assert len(checks) > 300
    source = f'#include "{header}"\n#include <tupelo/pjrt_api.h>\n'
    source += "".join(f"static_assert({check});\n" for check in checks)
    includes = [f"-I{ROOT / layer}/include" for layer in ("types", "accel")]
    command = ["c++", "-fsyntax-only", "-Wno-changes-meaning", *includes, "-x", "c++", "-"]
    subprocess.run(command, input=source, text=True, check=True)
