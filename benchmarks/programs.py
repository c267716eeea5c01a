"""Builds what is timed from this checkout, and runs it."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent


class Run(NamedTuple):
    seconds: float
    megabytes: float
    stdout: str


def _build(*command: object) -> str:
    return subprocess.run([*map(str, command)], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def _cargo(*arguments: str) -> str:
    """Builds one target, and returns its file."""
    output = _build("cargo", "build", "--message-format=json-render-diagnostics", *arguments)
    *_, artifact = (message for message in map(json.loads, output.splitlines()) if "filenames" in message)
    return str(artifact["filenames"][0])


class Programs:
    """The command line, the Python package and the C programs. All but cargo's files go in `work`."""

    def __init__(self, work: Path, profile: str) -> None:
        self.work = work
        self.cahr = _cargo("--profile", profile, "-p", "cahr-cli")
        _build(sys.executable, "-m", "maturin", "build", "--profile", profile, "--out", work)
        zipfile.ZipFile(next(work.glob("*.whl"))).extractall(work / "site")
        _build(sys.executable, "-m", "compileall", "-q", work / "site")
        library = Path(_cargo("--release", "--manifest-path", "bindings/c/Cargo.toml")).with_name("libcahr.a")
        for name, flags in {
            "launch": [],
            "multiply_add": ["-march=native", "-ffp-contract=fast"],
            "latency": ["-Ibindings/c/include", str(library), "-lm"],
        }.items():
            _build("cc", "-O2", "-o", work / name, HERE / "c" / f"{name}.c", *flags)

    def run(self, *command: object, threads: int = 0, repeats: int = 1) -> Run:
        """The run of median length. No `threads` means all cores."""
        environment = os.environ | {"RAYON_NUM_THREADS": str(threads), "PYTHONPATH": str(self.work / "site")}
        arguments, runs = [*map(str, (self.work / "launch", *command))], []
        for _ in range(repeats):
            done = subprocess.run(arguments, cwd=self.work, env=environment, capture_output=True, text=True)
            if done.returncode:
                sys.exit(f"{' '.join(arguments[1:])} failed:\n{done.stderr}")
            stdout, _, measured = done.stdout.rstrip().rpartition("\n")
            seconds, kibibytes = map(float, measured.split())
            runs.append(Run(seconds, kibibytes * 1024e-6, stdout))
        return sorted(runs)[repeats // 2]

    def command(self, line: str, threads: int = 0, repeats: int = 1) -> Run:
        """Runs `cahr` in the work folder."""
        return self.run(self.cahr, *line.split(), threads=threads, repeats=repeats)

    def package(self, *task: object, hub: str | None = None, threads: int = 0) -> Run:
        """Runs a task of package.py on cahr, or on mag-net-hub in the interpreter `hub`. The time is the task's."""
        run = self.run(
            hub or sys.executable, HERE / "package.py", "magnethub" if hub else "cahr", *task, threads=threads
        )
        return run._replace(seconds=float(run.stdout))
