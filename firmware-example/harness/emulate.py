"""Runs the parity vectors and the example on emulated boards, and holds their budgets."""

import argparse
import json
import os
import struct
import subprocess
import sys
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

HARNESS = Path(__file__).resolve().parent
ROOT = HARNESS.parent.parent
TARGET_DIR = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()

# These match the memory maps and src/lib.rs.
RAM_BYTES = 256 * 1024
PAINT = b"\xcc" * 64 * 1024


@dataclass(frozen=True)
class Board:
    """A compilation target, and the QEMU machine that runs it."""

    target: str
    qemu: str
    ram_start: int = 0x2000_0000


BOARDS = {
    "cortex-m4": Board("thumbv7em-none-eabihf", "qemu-system-arm -M mps2-an386"),
    "cortex-m7": Board("thumbv7em-none-eabihf", "qemu-system-arm -M mps2-an500"),
    "cortex-m55": Board("thumbv8m.main-none-eabihf", "qemu-system-arm -M mps3-an547"),
    "rv32imafc": Board("riscv32imafc-unknown-none-elf", "qemu-system-riscv32 -M virt -bios none", 0x8008_0000),
    "thumbv6m": Board("thumbv6m-none-eabi", "qemu-system-arm -M mps2-an385"),
}


PROGRAMS = ["parity", "footprint_network", "footprint_compact", "footprint_example"]

# The most that a board may use. To catch a regression, keep each within 10 % of what is measured.
BUDGETS = {
    "cortex-m4": {
        "instructions_compact": 10_000,
        "instructions_compact_transient": 13_500,
        "instructions_fast": 400_000,
        "instructions_fast_bias": 400_000,
        "instructions_fast_f16": 400_000,
        "instructions_full": 2_700_000,
        "instructions_full_f16": 2_750_000,
        "ram_bytes": 25 * 1024,
        "flash_bytes": 56 * 1024,
        "ram_bytes_compact": 2_000,
        "ram_bytes_compact_minor_loop": 3_300,
        "flash_bytes_compact": 24 * 1024,
    },
    "thumbv6m": {"instructions_compact": 495_000},
}


@dataclass(frozen=True)
class Report:
    """One board's results."""

    board: str
    bit_exact: bool
    # Instructions for each workload, then bytes of memory.
    figures: dict[str, int]
    # The bits of each workload's loss and what the programs printed, which must be the same on every board.
    answers: list[str]


def build(board: Board) -> Path:
    """Builds the harness, and returns the folder of its programs."""
    command = ["cargo", "build", "--quiet", "--locked", "--release", *(f"--bin={name}" for name in PROGRAMS)]
    subprocess.run([*command, f"--target={board.target}", f"--target-dir={TARGET_DIR}"], cwd=HARNESS, check=True)
    return TARGET_DIR / board.target / "release"


def run(board: Board, image: bytes) -> list[str]:
    """Runs a program with the top of RAM painted, and returns the lines that it prints."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "image").write_bytes(image)
        Path(folder, "paint").write_bytes(PAINT)
        options = (
            "-display none -serial none -monitor none -semihosting-config enable=on,target=native -icount shift=0"
            f" -kernel image -device loader,file=paint,addr={board.ram_start + RAM_BYTES - len(PAINT)}"
        )
        command = f"{board.qemu} {options}".split()
        result = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True, timeout=300)
    return result.stdout.splitlines()


def sizes(image: bytes) -> tuple[int, int]:
    """The bytes of flash and of statics in a 32-bit ELF file."""
    writable, allocated, no_bits = 1, 2, 8
    (table,), (entry_bytes, count) = struct.unpack_from("<I", image, 32), struct.unpack_from("<HH", image, 46)
    sections = [struct.unpack_from("<6I", image, table + index * entry_bytes) for index in range(count)]
    names = sections[struct.unpack_from("<H", image, 50)[0]][4]
    flash = statics = 0
    for name, kind, flags, _, _, size in sections:
        # riscv-rt gives all the free RAM to a section of this name.
        if flags & allocated and not image.startswith(b".stack\0", names + name):
            flash += size if kind != no_bits else 0
            statics += size if flags & writable else 0
    return flash, statics


def flip_weight(image: bytes) -> bytes:
    """Flips the lowest bit of one weight. The checksum is mended, so that only the results can give it away."""
    model = (ROOT / "tests/vectors/synthetic-f32.cahr").read_bytes()
    flipped = bytearray(model[:-4])
    # A tap of the last convolution. Earlier in the network, rounding can swallow a change this small.
    flipped[-4 * 527] ^= 1
    return image.replace(model, flipped + struct.pack("<I", zlib.crc32(flipped)))


def measure(name: str, flip: bool) -> Report:
    """Builds and runs the programs on a board."""
    board = BOARDS[name]
    folder = build(board)
    parity, *footprints = ((folder / program).read_bytes() for program in PROGRAMS)
    found = {key: int(value) for key, value in map(str.split, run(board, flip_weight(parity) if flip else parity))}
    figures = {key: count for key, count in found.items() if key.startswith("instructions_")}
    answers = [f"{key} {bits}" for key, bits in found.items() if key.startswith("bits_")]
    for suffix, image in zip(["", "_compact", "_example"], footprints, strict=True):
        printed, (flash, statics) = run(board, image), sizes(image)
        stacks = [int(line.split()[1]) for line in printed if line.startswith("stack ")]
        if suffix == "_compact":
            figures["ram_bytes_compact_minor_loop"] = statics + stacks.pop()
        figures[f"ram_bytes{suffix}"], figures[f"stack_bytes{suffix}"] = statics + stacks[-1], stacks[-1]
        figures[f"flash_bytes{suffix}"] = flash
        answers += [line for line in printed if not line.startswith("stack ")]
    return Report(name, found["checked"] > 0 and found["mismatches"] == 0, figures, answers)


def faults(report: Report, first: Report) -> list[str]:
    """What is wrong with a board's results."""
    found = [] if report.bit_exact else ["the results differ from the vectors"]
    if report.answers != first.answers:
        found.append(f"its answers {report.answers} differ from those of {first.board}")
    for key, limit in BUDGETS.get(report.board, {}).items():
        if report.figures[key] > limit:
            found.append(f"{key} is {report.figures[key]}, over {limit}")
    return [f"{report.board}: {fault}" for fault in found]


def main() -> None:
    """Prints a report for each board, and exits non-zero if any has a fault."""
    parser = argparse.ArgumentParser(prog="emulate", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print a list with one object per board")
    parser.add_argument("--board", action="append", choices=BOARDS, help="run only this board; may be repeated")
    parser.add_argument(
        "--flip-weight", action="store_true", help="flip one bit of one weight, so that the check fails"
    )
    arguments = parser.parse_args()
    try:
        results = [measure(name, arguments.flip_weight) for name in arguments.board or BOARDS]
    except (OSError, subprocess.SubprocessError) as error:
        sys.exit(f"emulate: {error}")

    rows = [{"board": report.board, "bit_exact": report.bit_exact, **report.figures} for report in results]
    if arguments.json:
        print(json.dumps(rows, indent=2))
    else:
        for key in rows[0]:
            print(f"{key:32}" + "".join(f"{row[key]!s:>12}" for row in rows))
    sys.exit("\n".join(fault for report in results for fault in faults(report, results[0])) or 0)


if __name__ == "__main__":
    main()
