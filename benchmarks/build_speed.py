"""Times whole builds against the plain `datasets` script: `make bench`. Needs 15 GB of disk, or 3 with --quick."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

EUROBENCH = [sys.executable, "-m", "eurobench_dagster"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*command: object, env: dict[str, str] | None = None) -> Cost:
    """Wall time and peak memory of a whole process."""
    environment = {name: value for name, value in os.environ.items() if name != "DAGSTER_HOME"} | (env or {})
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def stand_in(call: str) -> None:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    measure(sys.executable, "-c", f"from benchmarks.stand_in import *; {call}")
    os.sync()


def generate(mirror: Path, scale: int = 1, languages: str = "europe") -> None:
    stand_in(f"write_mirror(Path({str(mirror)!r}), {scale}, {languages!r})")


def rows_in(folder: Path) -> int:
    return sum(path.read_bytes().count(b"\n") for path in folder.glob("*/*/*.jsonl"))


def run(folder: Path, repeats: int, quick: bool) -> None:
    mirror, out = folder / "mirror", folder / "out"
    build = [*EUROBENCH, "build", "--mirror", mirror, "--out", out]

    def report(work: str, costs: list[Cost], note: str = "") -> float:
        times = [cost.seconds for cost in costs]
        spread = f"{min(times):.2f} to {max(times):.2f}" if len(times) > 1 else ""
        print(
            f"{work:36}{median(times):8.2f} s {spread:>16}{max(cost.megabytes for cost in costs):8.0f} MB  {note}",
            flush=True,
        )
        return median(times)

    def ratio(costs: list[Cost], other: float) -> float:
        return median(cost.seconds for cost in costs) / other

    generate(mirror)
    plain, full, same, french, all_french = (list[Cost]() for _ in range(5))
    for _ in range(repeats):
        for leftover in (out, folder / "plain", folder / "cache"):
            shutil.rmtree(leftover, ignore_errors=True)
        cold = {"HF_HOME": str(folder / "cache"), "HF_HUB_OFFLINE": "1"}
        plain.append(measure(sys.executable, "-m", "benchmarks.baseline", mirror, folder / "plain", env=cold))
        os.sync()
        full.append(measure(*build))
        same.append(measure(*build))
        for costs, benchmarks in ((french, ["mmlu"]), (all_french, [])):
            stand_in(f"reword(Path({str(mirror)!r}), 'fr', {benchmarks})")
            costs.append(measure(*build))
    print(f"Stand-in text, {os.cpu_count()} cores. Median time, its range, and peak memory.")
    baseline = report("datasets script", plain, f"{rows_in(folder / 'plain'):,} rows")
    whole = report(
        "full build", full, f"{rows_in(out / 'release'):,} rows; {1 / ratio(full, baseline):.1f} times faster"
    )
    report("rebuild, nothing changed", same, f"{ratio(same, whole):.0%} of a full build")
    report("rebuild, French MMLU changed", french, f"{ratio(french, whole):.0%} of a full build")
    report("rebuild, French changed in all six", all_french, f"{ratio(all_french, whole):.0%} of a full build")
    report("eurobench --help", [measure(*EUROBENCH, "--help") for _ in range(9)])
    if quick:
        return
    for scale, languages in ((1, "all"), (10, "europe")):
        shutil.rmtree(folder)
        generate(mirror, scale, languages)
        cost = [measure(*build, "--languages", languages)]
        note = f"{rows_in(out / 'release'):,} rows; {ratio(cost, whole):.1f} times a full build"
        report("--languages all" if scale == 1 else "ten times the rows", cost, note)
        if scale == 1:
            report("  its verify, which passes", [measure(*EUROBENCH, "verify", out / "release")])
        else:
            shutil.rmtree(out)
            report("  its largest benchmark alone", [measure(*build, "--benchmark", "mmlu")])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="skip all languages, and ten times the rows")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="eurobench-bench-") as scratch:
        run(Path(scratch), arguments.repeats, arguments.quick)
