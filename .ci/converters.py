"""Checks each `--converter` against a switching circuit in ngspice. The arguments are cahr, and any kinds to pick.

A circuit gets the drive that its controller would settle on, and finds its own output and its own winding voltage.
cahr gets the specification. The swing must agree within 2 %, and the loss within 5 % of that from the simulated file.
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from math import pi, sqrt
from pathlib import Path

SWING_TOLERANCE, LOSS_TOLERANCE = 0.02, 0.05
MODELS = """
.model switch sw(ron=2m roff=10meg vt=0.5 vh=0.1)
.model diode d(is=1u n=0.1 rs=2m)
.options method=gear reltol=1e-4
"""


@dataclass(frozen=True)
class Case:
    """The winding lies between the nodes a and b. `options` describe the converter, and `core` goes with both.

    LOAD and VOUT in the options stand for the current and the voltage that the circuit settles at.
    """

    options: str
    core: str
    netlist: str
    period_s: float = 1e-5
    periods: int = 60
    kept: int = 6
    steps: int = 400
    """For each period."""
    current: str = ""
    """The winding's element and inductance, where the record has to carry the DC."""


def gate(node: str, duty: float, delay: float = 0.0, period_s: float = 1e-5) -> str:
    return f"V{node} {node} 0 pulse(0 1 {delay * period_s} 1n 1n {duty * period_s - 1e-9} {period_s})\n"


def switch(name: str, high: str, low: str, control: str) -> str:
    """With its body diode."""
    return f"S{name} {high} {low} {control} 0 switch\nD{name} {low} {high} diode\n"


def transformer(henries: float, ratio: float, start_a: float = 0.0, dotted: str = "s", other: str = "t") -> str:
    """The magnetising inductance between a and b, and an ideal secondary."""
    return f"Lm a b {henries} ic={start_a}\n" + secondary("x", ratio, dotted, other)


def secondary(name: str, ratio: float, dotted: str, other: str) -> str:
    source = f"E{name} e{name} {other} a b {1 / ratio}\nVe{name} e{name} {dotted} 0\n"
    return source + f"F{name} a b Ve{name} {1 / ratio}\n"


def output(volts: float, amps: float, farads: float = 40e-6) -> str:
    return f"Co out 0 {farads} ic={volts}\nRo out 0 {volts / amps}\n"


def choke(volts: float, amps: float) -> str:
    return f"Lo k out 100u ic={amps}\n" + output(volts, amps, 10e-6)


def bridge_rectifier(to: str) -> str:
    return f"Dr1 s {to} diode\nDr2 t {to} diode\nDr3 0 s diode\nDr4 0 t diode\nRs s 0 100k\nRt t 0 100k\n"


def buck(options: str, duty: float, amps: float, start_a: float, is_synchronous: bool = False) -> Case:
    netlist = "Vin in 0 48\n" + gate("g", duty) + switch("1", "in", "a", "g") + f"L1 a b 40u ic={start_a}\nVo b out 0\n"
    netlist += "Bn n 0 v=1-v(g)\n" + switch("2", "a", "0", "n") if is_synchronous else "D2 0 a diode\n"
    return Case(
        f"buck --vin 48 --vout 12 {options}", "--turns 10 --area 64mm2", netlist + output(12, amps), periods=300
    )


def boost(duty: float, amps: float, start_a: float) -> Case:
    netlist = f"Vin a 0 24\nL1 a b 60u ic={start_a}\nD2 b out diode\n" + gate("g", duty) + switch("1", "b", "0", "g")
    options = f"boost --vin 24 --vout 60 --load {amps} --inductance 60u --frequency 100k"
    return Case(options, "--turns 14 --area 97mm2", netlist + output(60, amps, 10e-6), periods=300)


FLYBACK = "Dr t out diode\nVs s 0 0\n"


def flyback(duty: float, amps: float, start_a: float) -> Case:
    netlist = "Vin a 0 100\n" + gate("g", duty) + switch("1", "b", "0", "g") + transformer(500e-6, 5, start_a)
    options = f"flyback --vin 100 --vout 20 --turns-ratio 5 --load {amps} --inductance 500u --frequency 100k"
    return Case(options, "--turns 40 --area 97mm2", netlist + FLYBACK + output(20, amps), periods=300)


def quasi_resonant(volts: float, peak_a: float, valley: int) -> Case:
    """The controller turns off at a peak current, and on again a fixed time after the secondary stops."""
    henries, farads = 400e-6, 200e-12
    wait_s = (2 * valley - 1) * pi * sqrt(henries * farads)
    netlist = f"Vin a 0 {volts}\nCd b 0 {farads}\n" + switch("1", "b", "0", "g") + transformer(henries, 6) + FLYBACK
    # The timer runs while the switch and the rectifier are both off. The gate's capacitor is the latch.
    netlist += f"""Vout out 0 20
Bt 0 timer i=(v(g)>0.5 || i(Vex)<-0.01) ? -v(timer)*0.1 : {1e-9 / wait_s}
Ct timer 0 1n ic=0
Bg 0 g i=i(Lm)>{peak_a} ? -v(g) : (v(timer)>1 || v(g)>0.5) ? 1-v(g) : -v(g)
Cg g 0 1n ic=1
"""
    options = f"qr-flyback --vin {volts} --vout 20 --turns-ratio 6 --inductance {henries} --capacitance {farads}"
    return Case(f"{options} --valley {valley} --load LOAD", "--turns 32 --area 97mm2", netlist, periods=12, steps=4000)


FORWARD = "Vt t 0 0\nDr s k diode\nDf 0 k diode\n" + choke(12, 3)


def forward(options: str, netlist: str, start_a: float = 0.0) -> Case:
    netlist += "Vin in 0 100\n" + gate("g", 0.36) + switch("1", "b", "0", "g") + transformer(1e-3, 3, start_a) + FORWARD
    return Case(f"{options} --vin 100 --vout 12 --turns-ratio 3 --frequency 100k", "--turns 24 --area 97mm2", netlist)


def bridge(kind: str, ratio: float, netlist: str) -> Case:
    netlist += "Vin in 0 200\n" + gate("g", 0.3) + gate("h", 0.3, 0.5) + transformer(4e-3, ratio, -0.0075 * ratio)
    options = f"{kind} --vin 200 --vout 12 --turns-ratio {ratio} --frequency 100k"
    return Case(options, f"--turns {3 * ratio} --area 97mm2", netlist + bridge_rectifier("k") + choke(12, 5))


def dual_active_bridge(kind: str, shift_deg: float, core: str) -> Case:
    """Each bridge is a square wave, with half of the series inductance."""
    delay_s = shift_deg % 360 / 360 * 1e-5
    first, middle, second = ("p", "a", "q") if kind == "dab" else ("a", "m", "b")
    netlist = f"""V1 {first} 0 pulse(-400 400 0 5n 5n 4.995u 10u)
V2 {second} 0 pulse(-300 300 {delay_s} 5n 5n 4.995u 10u)
L1 {first} r 20u\nR1 r {middle} 0.05\nL2 {middle} u 20u\nR2 u {second} 0.05\nLm {middle} 0 20m
"""
    options = f"{kind} --vin 400 --vout 150 --turns-ratio 2 --phase-shift {shift_deg} --frequency 100k"
    return Case(options, core, netlist + ("Vb b 0 0\n" if kind == "dab" else ""))


def llc(kind: str, hertz: float, ohms: float, given: str) -> Case:
    """cahr is told the load and either the frequency or the output that the circuit settled at."""
    period_s = 1 / hertz
    netlist = f"V1 p 0 pulse(0 400 0 5n 5n {period_s / 2 - 5e-9} {period_s})\nCr p q 27n ic=200\nLr q a 60u\nVb b 0 0\n"
    netlist += transformer(300e-6, 4) + bridge_rectifier("out") + output(50, 50 / ohms, 200e-6 / ohms)
    if kind == "llc-inductor":
        renamed = {"q": "a", "a": "w", "b": "z"}
        netlist = "\n".join(" ".join(renamed.get(word, word) for word in line.split()) for line in netlist.split("\n"))
        netlist += "Eb b 0 w 0 1\n"
    tank = "--vin 400 --resonant-inductance 60u --capacitance 27n --magnetising-inductance 300u --turns-ratio 4"
    core = "--turns 32 --area 173mm2" if kind == "llc" else "--turns 28 --area 64mm2"
    value = "VOUT" if given == "--vout" else hertz
    return Case(f"{kind} {tank} --load LOAD {given} {value}", core, netlist, period_s, periods=200)


def power_factor(kind: str, rms_v: float, watts: float, henries: float, core: str) -> Case:
    """Half a cycle of a 400 Hz line, which keeps the simulation short."""
    netlist = f"Bin a 0 v={rms_v * sqrt(2)}*abs(sin(2*pi*400*time))\nL1 a b {henries}\nD2 b out diode\nVout out 0 400\n"
    wanted = f"v(a)*{watts / rms_v**2}"
    if kind == "pfc-crm":
        turn_off, turn_on = f"i(L1)>2*{wanted}+0.005", "i(L1)<0.001"
    else:
        # Peak-current control, with the peak that gives the wanted mean in either mode of conduction.
        ripple = f"(v(a)*(1-v(a)/400)*{1e-5 / henries})"
        # The limit falls as the current would, which settles continuous conduction in one period at any duty.
        continuous = f"{wanted}+{ripple}/2+(1-v(a)/400-v(ramp))*(400-v(a))*{1e-5 / henries}"
        turn_off = f"i(L1)>(2*{wanted}>{ripple} ? {continuous} : sqrt(2*{wanted}*{ripple}))"
        turn_on = "v(ramp)<0.005"
        netlist += "Vramp ramp 0 pulse(0 1 0 9.998u 1n 1n 10u)\n"
    netlist += f"Bg 0 g i={turn_off} ? -v(g) : ({turn_on} || v(g)>0.5) ? 1-v(g) : -v(g)\nCg g 0 1n ic=1\n"
    options = f"{kind} --vin {rms_v} --vout 400 --power {watts} --inductance {henries} --line-frequency 400"
    options += " --frequency 100k" if kind == "pfc-ccm" else ""
    netlist += switch("1", "b", "0", "g")
    return Case(options, core, netlist, period_s=1 / 800, periods=1, kept=1, steps=125_000, current=f"L1 {henries}")


BUCK = "--inductance 40u --frequency 100k"
LEG = switch("1", "in", "a", "g") + switch("2", "a", "0", "h")
LLC_POINTS = [(90e3, 10, "--vout"), (125e3, 10, "--frequency"), (160e3, 8, "--vout"), (100e3, 60, "--frequency")]
CASES = [
    buck(f"{BUCK} --load 2", 0.25, 2, 0.875),
    buck(f"{BUCK} --load 0.28125", 0.125, 0.28125, 0),
    buck(f"{BUCK} --load 0.28125 --synchronous", 0.25, 0.28125, -0.844, is_synchronous=True),
    boost(0.6, 1, 1.3),
    boost(0.3, 0.12, 0),
    flyback(0.5, 2, 0.3),
    flyback(0.3, 0.45, 0),
    quasi_resonant(325, 1.5, 1),
    quasi_resonant(325, 1.0, 3),
    quasi_resonant(90, 1.5, 2),
    forward("forward --reset-ratio 1.5", "Va in a 0\n" + secondary("r", 1.5, "0", "r") + "Dreset r in diode\n"),
    forward("two-switch-forward", switch("2", "in", "a", "g") + "Da 0 a diode\nDb b in diode\n"),
    forward(
        "active-clamp-forward", "Va in a 0\nBn n 0 v=1-v(g)\nCc c 0 4u ic=156.25\n" + switch("2", "c", "b", "n"), -0.18
    ),
    bridge("half-bridge", 5, LEG + "C1 in b 20u ic=100\nC2 b 0 20u ic=100\n"),
    bridge("full-bridge", 10, LEG + switch("3", "in", "b", "h") + switch("4", "b", "0", "g")),
    bridge(
        "push-pull",
        10,
        "Va in a 0\n" + switch("1", "b", "0", "g") + secondary("p", 1, "c", "in") + switch("2", "c", "0", "h"),
    ),
    *(dual_active_bridge("dab", shift, "--turns 40 --area 211mm2") for shift in (30, -50)),
    *(dual_active_bridge("dab-inductor", shift, "--turns 24 --area 173mm2") for shift in (30, -50)),
    *(llc(kind, *point) for kind in ("llc", "llc-inductor") for point in LLC_POINTS),
    power_factor("pfc-ccm", 115, 300, 600e-6, "--turns 50 --area 236mm2"),
    power_factor("pfc-ccm", 230, 150, 600e-6, "--turns 50 --area 125mm2"),
    power_factor("pfc-crm", 115, 100, 400e-6, "--turns 40 --area 125mm2"),
]


def simulate(case: Case, record: Path) -> list[list[float]]:
    """Writes the record for cahr. Returns rows of time, winding voltage, output voltage and output current."""
    end_s, step_s = case.period_s * case.periods, case.period_s / case.steps
    load = "v(out)/@ro[resistance]" if "\nRo " in case.netlist else "i(Vout)" if "Vout " in case.netlist else "0*time"
    out = "v(out)" if " out " in case.netlist else "0*time"
    recorded = f"i({case.current.split()[0]})" if case.current else "v(a)-v(b)"
    control = f"""
.tran {step_s} {end_s} {end_s - case.kept * case.period_s} {step_s} uic
.control\nrun\nset wr_singlescale\nset numdgt=12
let winding=v(a)-v(b)\nlet output={out}\nlet load={load}\nlet recorded={recorded}
wrdata {record}.all winding output load\nwrdata {record} recorded\nquit\n.endc\n.end
"""
    deck = "*\n" + case.netlist + MODELS + control
    subprocess.run(["ngspice", "-b"], input=deck, text=True, capture_output=True, timeout=300)
    return [[float(cell) for cell in line.split()] for line in Path(f"{record}.all").read_text().splitlines()]


def predict(options: str) -> dict[str, float]:
    command = [sys.argv[1], "predict", "--material", "N27", "--temperature", "80", "--json", *options.split()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise ValueError(f"cahr {options}\n{done.stderr}")
    return dict(json.loads(done.stdout))


def mean(rows: list[list[float]], column: int) -> float:
    area = sum((b[0] - a[0]) * (a[column] + b[column]) / 2 for a, b in pairwise(rows))
    return area / (rows[-1][0] - rows[0][0])


def swing_v_s(rows: list[list[float]], follows_line: bool) -> float:
    """The largest rise of the winding's flux. Over a line's cycle, each fall starts a new rise."""
    level = lowest = swing = 0.0
    for a, b in pairwise(rows):
        level += (b[0] - a[0]) * (a[1] + b[1]) / 2
        lowest = level if follows_line and b[1] < 0 else min(lowest, level)
        swing = max(swing, level - lowest)
    return swing


def check(case: Case, record: Path) -> bool:
    rows = simulate(case, record)
    if case.options.startswith("qr-flyback"):
        # Its frequency is its own, so the load is averaged from one start of the output current to another.
        starts = [index for index, (a, b) in enumerate(pairwise(rows)) if a[3] < 1 <= b[3]]
        rows = rows[starts[0] : starts[-1]]
    options = case.options.replace("LOAD", str(mean(rows, 3))).replace("VOUT", str(mean(rows, 2)))
    worked_out = predict(f"--converter {options} {case.core}")
    if case.current:
        source = f"--current {record} --inductance {case.current.split()[1]} --cycles all"
    else:
        source = f"--voltage {record} --bias {worked_out['bias_a_per_m']}"
    simulated = predict(f"{source} {case.core}")
    _, turns, _, area = case.core.split()
    worked_out_v_s = 2 * worked_out["peak_flux_t"] * float(turns) * float(area.removesuffix("mm2")) * 1e-6
    swing = worked_out_v_s / swing_v_s(rows, bool(case.current)) - 1
    loss = worked_out["loss_w_per_m3"] / simulated["loss_w_per_m3"] - 1
    agrees = abs(swing) <= SWING_TOLERANCE and abs(loss) <= LOSS_TOLERANCE
    print(f"{'ok    ' if agrees else 'FAILED'} swing {swing:+6.1%}  loss {loss:+6.1%}  {options}", flush=True)
    return bool(agrees)


def main() -> None:
    cases = [case for case in CASES if case.options.startswith(tuple(sys.argv[2:]) or "")]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        agreed = list(pool.map(check, cases, [Path(folder) / f"{index}.txt" for index in range(len(cases))]))
    sys.exit(0 if all(agreed) else 1)


if __name__ == "__main__":
    main()
