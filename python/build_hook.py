"""Builds the command and the plugin for the wheel, and adds the shared libraries that they need."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BINARIES = ("tupelo", "libtupelo_pjrt.so")
SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|pthread|gcc_s)\.so")


def list_libraries(binary: Path) -> dict[str, Path]:
    listing = subprocess.run(["ldd", binary], check=True, capture_output=True, text=True).stdout
    found = re.findall(r"(\S+) => (/\S+)", listing)
    return {name: Path(path).resolve() for name, path in found if not SYSTEM_LIBRARY.match(name)}


class NativeBuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build = os.environ.get("TUPELO_BUILD", "build")
        # Without these, the Makefile picks its own number of jobs even under `make wheel`.
        environment = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL")}
        command = ["make", f"BUILD={build}", "wheel-files"]
        subprocess.run(command, cwd=self.root, env=environment, check=True)
        included = build_data["force_include"]
        for binary in (Path(self.root, build, "wheel", name) for name in BINARIES):
            included[str(binary)] = f"tupelo/{binary.name}"
            for name, path in list_libraries(binary).items():
                included[str(path)] = f"tupelo/lib/{name}"
                stem = "zlib" if name.startswith("libz.") else name.split(".")[0].lower()
                for notice in Path("/usr/share/doc").glob(f"{stem}[0-9]*/copyright"):
                    included[str(notice)] = f"tupelo/lib/{notice.parent.name}.copyright"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
