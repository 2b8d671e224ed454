"""Runs the doctest program and every tests/*/test_*.py, and counts them together. `./dev test` builds them first."""

import argparse
import importlib
import multiprocessing
import os
import re
import subprocess
import sys
import time
import unittest
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

TESTS = Path(__file__).resolve().parent
DOCTEST_TOTALS = re.compile(r"test cases: *\d+ \| *(\d+) passed \| *(\d+) failed \| *(\d+) skipped")
WINE_FOLDERS = ("d3d9", "examples", "windows")  # Their tests are the longest, so they start first.
SUITES: list[unittest.TestSuite] = []  # A forked process inherits these, which cannot be pickled.


def run_doctest(program: Path, words: list[str]) -> Counter[str]:
    """Runs the cases whose names hold one of `words`, or all of them."""
    filters = ["--test-case=" + ",".join("*" + word.replace(",", r"\,") + "*" for word in words)] if words else []
    done = subprocess.run([program, "--no-intro", *filters], cwd=TESTS.parent, stdout=subprocess.PIPE)
    output = done.stdout.decode(errors="replace")
    print(output, end="", flush=True)
    totals = DOCTEST_TOTALS.search(output)
    passed, failed, skipped = map(int, totals.groups()) if totals else (0, 0, 0)
    if not failed and (done.returncode or not totals):
        print(f"{program.name} ended abnormally, with status {done.returncode}")
        failed = 1
    # doctest counts the cases that a filter leaves out as skipped.
    return Counter(passed=passed, failed=failed, skipped=0 if words else skipped)


def cases_of(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from cases_of(test) if isinstance(test, unittest.TestSuite) else [test]


def find_python_tests(words: list[str]) -> list[unittest.TestSuite]:
    """The tests whose full names (folder.module.class.method) hold one of `words`, or all of them, by class."""
    chosen: dict[type, unittest.TestSuite] = defaultdict(unittest.TestSuite)
    for path in sorted(TESTS.glob("*/test_*.py"), key=lambda path: (path.parent.name not in WINE_FOLDERS, path)):
        loader = unittest.TestLoader()
        for test in cases_of(loader.loadTestsFromName(f"{path.parent.name}.{path.stem}")):
            # A module that cannot be imported yields one failing test, which no word may hide.
            if loader.errors or not words or any(word.lower() in test.id().lower() for word in words):
                chosen[type(test)].addTest(test)
    return list(chosen.values())


class CountingResult(unittest.TestResult):
    """Counts passes, which unittest's own totals do not give once subtests or fixtures fail."""

    passed = 0

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.passed += 1


def run_suite(index: int) -> tuple[Counter[str], str]:
    """Runs one of SUITES, and gives its counts and its report."""
    name = next(cases_of(SUITES[index])).id().rpartition(".")[0]
    result = CountingResult()
    start = time.monotonic()
    SUITES[index].run(result)
    lines = [f"{name}: {result.passed} passed in {time.monotonic() - start:.1f} s"]
    lines += [f"skipped {test.id()}: {reason}" for test, reason in result.skipped]
    lines += [f"FAILED {test}\n{trace}" for test, trace in result.failures + result.errors]
    failed = len(result.failures) + len(result.errors) + len(result.unexpectedSuccesses)
    skipped = len(result.skipped) + len(result.expectedFailures)
    return Counter(passed=result.passed, failed=failed, skipped=skipped), "\n".join(lines)


def run_python_tests(words: list[str]) -> Counter[str]:
    """Runs several classes at once, in forked processes that share one Wine."""
    sys.path.insert(0, str(TESTS))
    SUITES.extend(find_python_tests(words))
    if any(test.id().startswith(WINE_FOLDERS) for suite in SUITES for test in cases_of(suite)):
        importlib.import_module("d3d9.wine").environment()
    totals: Counter[str] = Counter()
    processes = len(os.sched_getaffinity(0)) + 1  # A test under Wine spends much of its time waiting.
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
        for future in as_completed([pool.submit(run_suite, index) for index in range(len(SUITES))]):
            counts, report = future.result()
            print(report, flush=True)
            totals += counts
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev test", description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", help="run only the tests whose names hold one of these")
    words = parser.parse_args().words
    programs = Path(os.environ.get("MESHC_BIN", TESTS.parent / "build" / "bin")).resolve()
    os.environ["MESHC_BIN"] = str(programs)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The arrays are small, so more threads would only spin.

    totals = run_doctest(programs / "meshc_tests", words) + run_python_tests(words)
    if not totals:
        print("No test matches.")
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 0 if totals and not totals["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
