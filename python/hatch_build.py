"""Compiles the Go library into the wheel, which then needs neither Go nor a compiler."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LibraryHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        module = Path(self.root).parent
        if not (module / "go.mod").exists() or shutil.which("go") is None:
            raise RuntimeError("building spdkit needs the whole repository, Go and a C compiler")
        self.scratch = tempfile.TemporaryDirectory()
        editable = version == "editable"
        library = Path(self.root, "src/spdkit") if editable else Path(self.scratch.name)
        library /= "libspdkit.so"
        command = ["go", "build", "-buildmode=c-shared", "-buildvcs=false", "-trimpath", "-ldflags=-s -w"]
        subprocess.run(
            [*command, "-o", library, "./cmd/libspdkit"], cwd=module, env=os.environ | {"CGO_ENABLED": "1"}, check=True
        )
        if not editable:
            build_data["force_include"].update({str(library): "spdkit/libspdkit.so", str(module / "LICENSE"): "spdkit/LICENSE"})
        # The library is loaded by ctypes, so it suits every Python on its platform.
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
