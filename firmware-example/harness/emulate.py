"""Runs the parity vectors and the example on emulated boards, and holds the Cortex-M4F's budgets."""

import argparse
import json
import os
import struct
import subprocess
import sys
import tempfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

HARNESS = Path(__file__).resolve().parent
ROOT = HARNESS.parent.parent
TARGET_DIR = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()

# These match the memory maps and footprint.rs.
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


@dataclass(frozen=True)
class Report:
    """One board's results. Counts are from 1024 raw samples to the loss, with f32 weights unless named otherwise."""

    board: str
    bit_exact: bool
    instructions_fast: int
    instructions_full: int
    instructions_fast_bias: int
    instructions_fast_f16: int
    instructions_full_f16: int
    instructions_load: int
    ram_bytes: int
    stack_bytes: int
    flash_bytes: int


def budgets(report: Report) -> dict[str, int]:
    """The most that the Cortex-M4F may use."""
    return {
        "instructions_fast": 500_000,
        "instructions_full": 3_800_000,
        "instructions_fast_bias": report.instructions_fast * 105 // 100,
        "instructions_fast_f16": 500_000,
        "instructions_full_f16": 3_800_000,
        "ram_bytes": 32 * 1024,
        "flash_bytes": 48 * 1024,
    }


def build(board: Board) -> Path:
    """Builds the harness, and returns the folder of its programs."""
    command = ["cargo", "build", "--quiet", "--locked", "--release", "--bin=parity", "--bin=footprint"]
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


def measure(name: str, flip: bool) -> tuple[Report, list[str]]:
    """A board's report, and what the example printed on it."""
    board = BOARDS[name]
    programs = build(board)
    parity, footprint = (programs / "parity").read_bytes(), (programs / "footprint").read_bytes()
    found = {key: int(value) for key, value in map(str.split, run(board, flip_weight(parity) if flip else parity))}
    *example, stack_line = run(board, footprint)
    stack, (flash, statics) = int(stack_line.split()[1]), sizes(footprint)
    counts = {key: count for key, count in found.items() if key.startswith("instructions_")}
    bit_exact = found["checked"] > 0 and found["mismatches"] == 0
    return Report(name, bit_exact, **counts, ram_bytes=statics + stack, stack_bytes=stack, flash_bytes=flash), example


def faults(report: Report, example: list[str], first_example: list[str]) -> list[str]:
    """What is wrong with a board's results."""
    found = [] if report.bit_exact else ["the results differ from the vectors"]
    if example != first_example or not any(" mW " in line for line in example):
        found.append(f"the example printed {example}")
    if report.board == "cortex-m4":
        used = asdict(report)
        found += [f"{key} is {used[key]}, over {limit}" for key, limit in budgets(report).items() if used[key] > limit]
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

    rows = [asdict(report) for report, _ in results]
    if arguments.json:
        print(json.dumps(rows, indent=2))
    else:
        for key in rows[0]:
            print(f"{key:24}" + "".join(f"{row[key]!s:>12}" for row in rows))
    sys.exit("\n".join(fault for report, example in results for fault in faults(report, example, results[0][1])) or 0)


if __name__ == "__main__":
    main()
