"""Estimates Cortex-M4F cycles for several build settings, from QEMU's trace and the core's published timing tables.

Memory is taken to have no wait states, and a taken branch to refill the pipeline in two cycles.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from emulate import BOARDS, HARNESS, TARGET_DIR

BOARD = BOARDS["cortex-m4"]
TUNED = "-Ctarget-cpu=cortex-m4"

# The program's opt-level, that of cahr-core, and rustc's further options.
SETTINGS = {
    "mixed": ('"s"', "3", ""),
    "mixed-tuned": ('"s"', "3", TUNED),
    "3": ("3", "3", ""),
    "3-tuned": ("3", "3", TUNED),
    "s": ('"s"', '"s"', ""),
    "z": ('"z"', '"z"', ""),
}

REFILL = 2
SINGLE_TRANSFER = re.compile(r"v?(ldr|str)(?!d)")
MULTIPLE_TRANSFER = re.compile(r"v?(ldm|stm|push|pop)")
ARITHMETIC = re.compile(r"v(add|sub|n?mul|n?ml[as]|div|sqrt|cvt)")
SLOW = {r"v(div|sqrt)": 14, r"vn?ml[as]": 3, r"[su]div": 7, r"(ldr|str)d": 3, r"ml[as]": 2}
LISTED = re.compile(r"0x([0-9a-f]+):  ([0-9a-f]{4})( [0-9a-f]{4})? +(\S+) *(.*)")
EXECUTED = re.compile(r"Trace \d+: (\S+) \[\w+/(\w+)/.*\] ?(.*)")


@dataclass
class Block:
    """Instructions that QEMU runs in one go."""

    end: int = 0
    instructions: list[tuple[str, str]] = field(default_factory=list)
    cycles: int = 0

    def add(self, name: str, operands: str) -> None:
        """Appends an instruction, which takes longer or less long for the one before it."""
        before, its_operands = self.instructions[-1] if self.instructions else ("", "")
        if SINGLE_TRANSFER.match(name):
            # Neighbouring loads and stores overlap, and a double takes one cycle more.
            self.cycles += (1 if SINGLE_TRANSFER.match(before) else 2) + operands.startswith("d")
        elif MULTIPLE_TRANSFER.match(name):
            self.cycles += 1 + sum(2 if word[0] == "d" else 1 for word in operands.partition("{")[2].split(", "))
        else:
            self.cycles += next((cycles for pattern, cycles in SLOW.items() if re.match(pattern, name)), 1)
        if (
            ARITHMETIC.match(before)
            and its_operands.split(",")[0] in operands.split(", ")[not name.startswith("vst") :]
        ):
            self.cycles += 1
        self.instructions.append((name, operands))


def count(log: Iterable[str]) -> list[tuple[Counter[str], Counter[str]]]:
    """The instructions and the cycles of each function, for each stretch between two marks."""
    blocks: dict[str, Block] = {}
    stretches: list[tuple[Counter[str], Counter[str]]] = []
    listed, last, is_inside, last_function = Block(), Block(), False, ""
    for line in log:
        if found := EXECUTED.match(line):
            key, address, function = found.groups()
            if listed.instructions:
                blocks[key], listed = listed, Block()
            if function == "mark" != last_function:
                is_inside = not is_inside
                stretches += [(Counter(), Counter())] * is_inside
            elif is_inside:
                instructions, cycles = stretches[-1]
                instructions[function] += len(blocks[key].instructions)
                cycles[function] += blocks[key].cycles + REFILL * (int(address, 16) != last.end)
            last, last_function = blocks[key], function
        elif found := LISTED.match(line):
            listed.add(found[4], found[5])
            listed.end = int(found[1], 16) + (4 if found[3] else 2)
    return stretches


def measure(level: str, core_level: str, flags: str) -> dict[str, tuple[Counter[str], Counter[str]]]:
    """Builds the workloads with these settings, and counts each."""
    settings = [
        f"profile.release.opt-level={level}",
        f"profile.release.package.cahr-core.opt-level={core_level}",
        f"target.'cfg(all())'.rustflags='{flags}'",
    ]
    command = ["cargo", "build", "--quiet", "--locked", "--release", "--bin=traced", f"--target={BOARD.target}"]
    subprocess.run(
        [*command, f"--target-dir={TARGET_DIR}", *(f"--config={s}" for s in settings)], cwd=HARNESS, check=True
    )
    with tempfile.TemporaryDirectory() as folder:
        log, image = Path(folder, "log"), TARGET_DIR / BOARD.target / "release/traced"
        options = f"{BOARD.qemu} -display none -semihosting-config enable=on,target=native -d in_asm,exec,nochain"
        names = subprocess.check_output([*options.split(), "-D", log, "-kernel", image], text=True, timeout=600)
        with log.open() as lines:
            return dict(zip(names.split(), count(lines), strict=True))


def main() -> None:
    """Prints instructions and cycles for each setting."""
    parser = argparse.ArgumentParser(prog="emulate cycles", description=__doc__)
    parser.add_argument("--setting", action="append", choices=SETTINGS, help="try only this one; may be repeated")
    parser.add_argument("--profile", action="append", default=[], metavar="WORKLOAD", help="list its functions too")
    arguments = parser.parse_args()
    print(f"{'setting':12}{'workload':20}{'instructions':>14}{'cycles':>12}")
    for setting in arguments.setting or SETTINGS:
        for name, (instructions, cycles) in measure(*SETTINGS[setting]).items():
            print(f"{setting:12}{name:20}{instructions.total():14}{cycles.total():12}", flush=True)
            for function, spent in cycles.most_common() if name in arguments.profile else []:
                print(f"{instructions[function]:46}{spent:12}  {function}")


if __name__ == "__main__":
    main()
