"""Compiles the Go library into the wheel, which then needs neither Go nor a compiler, and puts its sources into the sdist."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY = "./cmd/libspdkit"


def go(module: Path, *arguments: str) -> list[str]:
    """Run Go in a module, and return the lines that it prints."""
    environment = os.environ | {"CGO_ENABLED": "1", "GOWORK": "off"}
    done = subprocess.run(["go", *arguments], cwd=module, env=environment, check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout.splitlines()


def sources(module: Path) -> dict[str, str]:
    """Return the place in the sdist of each source file, for every platform."""
    files = [module / name for name in ("go.mod", "go.sum", "LICENSE")]
    for folder in go(module, "list", "-buildvcs=false", "-f", "{{.Dir}}", "./..."):
        files += [file for file in Path(folder).resolve().iterdir() if file.suffix in (".go", ".s", ".c", ".h")]
    return {str(file): f"go/{file.relative_to(module).as_posix()}" for file in files if not file.name.endswith("_test.go")}


def licences(module: Path) -> dict[str, str]:
    """Return the place in the wheel of our licence, and of those of Go and of the modules that are linked in."""
    template = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"
    folders = dict(line.split(" ", 1) for line in go(module, "list", "-buildvcs=false", "-deps", "-f", template, LIBRARY))
    folders["go"] = go(module, "env", "GOROOT")[0]
    theirs = {
        str(file): f"spdkit/licenses/{name}/{file.name}" for name in folders for file in Path(folders[name]).glob("LICENSE*")
    }
    return theirs | {str(module / "LICENSE"): "spdkit/LICENSE"}


class LibraryHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root).resolve()
        module = root / "go" if (root / "go").exists() else root.parent
        if not (module / LIBRARY).exists() or shutil.which("go") is None:
            raise RuntimeError("building spdkit needs its sdist or the whole repository, Go and a C compiler")
        self.scratch = tempfile.TemporaryDirectory()
        if self.target_name == "sdist":
            build_data["force_include"].update(sources(module))
            return
        editable = version == "editable"
        library = str((root / "src/spdkit" if editable else Path(self.scratch.name)) / "libspdkit.so")
        go(module, "build", "-buildmode=c-shared", "-buildvcs=false", "-trimpath", "-ldflags=-s -w", "-o", library, LIBRARY)
        if not editable:
            build_data["force_include"].update({library: "spdkit/libspdkit.so"} | licences(module))
        # The library is loaded by ctypes, so it suits every Python on its platform.
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
