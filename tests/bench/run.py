"""Measures meshc and a peer in turn, as whole processes, on generated models. `./dev bench` builds meshc first."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

import inputs
from cases import CASES, Case, Command
from inputs import BUILD, PROGRAMS

FOLDER = BUILD / "bench"
WINE = {"WINEPREFIX": str(BUILD / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}


@dataclass(frozen=True)
class Cost:
    figure: float
    peak_mib: float


def run(command: Command) -> Cost:
    words = [str(PROGRAMS / word) if (PROGRAMS / word).is_file() else word for word in command.text.split()]
    # GNU time starts the program, because a child of this process would inherit its peak memory.
    timed = ["/usr/bin/time", "--format=%M", "--output=peak.txt", *words]
    start = time.perf_counter()
    done = subprocess.run(timed, cwd=FOLDER, env=os.environ | WINE, capture_output=True, text=True, errors="replace")
    milliseconds = 1000 * (time.perf_counter() - start)
    printed = re.search(command.figure, done.stdout)
    if done.returncode or not printed:
        sys.exit(f"`{command.text}` failed:\n{done.stdout}{done.stderr}")
    peak_kib = (FOLDER / "peak.txt").read_text()
    return Cost(float(printed[1]) if command.figure else milliseconds, int(peak_kib) / 1024)


def measure(command: Command) -> Cost:
    """One run, with no output of another command to reuse."""
    shutil.rmtree(FOLDER / "out", ignore_errors=True)
    for output in FOLDER.glob("out.*"):
        output.unlink()
    if command.warm:
        run(command)
    return run(command)


def prepare(case: Case) -> None:
    for path in (FOLDER / word for word in f"{case.ours.text} {case.peer.text}".split()):
        if path.suffix == ".meshpack" and path.stem in inputs.MODELS:
            inputs.generate(path.with_suffix(".mqo"))
            run(Command(f"meshc build {path.stem}.mqo"))
        inputs.generate(path)


def summary(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.figure for cost in costs), max(cost.peak_mib for cost in costs))


def compare(case: Case, runs: int) -> tuple[Cost, Cost]:
    """Alternates the two commands, so that a change in the machine's load falls on both. The first round warms up."""
    if case.unit != "ms":  # Counts do not vary.
        return measure(case.ours), measure(case.peer)
    rounds = [(measure(case.ours), measure(case.peer)) for _ in range(1 + runs)][1:]
    return summary([ours for ours, _ in rounds]), summary([peer for _, peer in rounds])


def print_table(cases: list[Case], runs: int) -> None:
    row = "{:<14}{:>14}{:>10}{:>14}{:>10}{:>9}{:>8}  {}"
    print(f"Medians and peak memory of {runs} runs on {len(os.sched_getaffinity(0))} cores; --list shows the commands\n")
    print(row.format("case", "meshc", "memory", "against", "memory", "ratio", "aim", ""), flush=True)
    for case in cases:
        ours, peer = compare(case, runs)
        cells = []
        for cost, command in ((ours, case.ours), (peer, case.peer)):
            figure = f"{cost.figure:.0f}" if cost.figure >= 100 else f"{cost.figure:.3g}"
            cells += [f"{figure} {case.unit}", "" if command.figure else f"{cost.peak_mib:.0f} MiB"]
        ratio = ours.figure / peer.figure
        verdict = (f"{case.aim:.3g}", "missed" * (ratio > case.aim)) if case.aim else ("", "")
        print(row.format(case.name, *cells, f"{ratio:.3g}", *verdict), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", help="run only the cases whose names hold one of these")
    parser.add_argument("--runs", type=int, default=7, metavar="N", help="timed runs of each command (default: 7)")
    parser.add_argument("--list", action="store_true", help="show the cases and their commands")
    options = parser.parse_args()
    cases = [case for case in CASES if not options.words or any(word in case.name for word in options.words)]
    if not cases:
        parser.error("no case matches; there are " + ", ".join(case.name for case in CASES))
    if options.runs < 1:
        parser.error("--runs must be at least 1")

    if options.list:
        for case in cases:
            print(f"{case.name}\n    {case.ours.text}\n    {case.peer.text}")
        return
    if not inputs.CORPUS.is_dir() and any(case.name.startswith("real-") for case in cases):
        print("The cases on real models are skipped, since there is no ../shared")
        cases = [case for case in cases if not case.name.startswith("real-")]
    FOLDER.mkdir(parents=True, exist_ok=True)
    for case in cases:
        prepare(case)
    print_table(cases, options.runs)


if __name__ == "__main__":
    main()
