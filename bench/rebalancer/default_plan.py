"""Gives Rebalancer and `sra solve` the default plan's job, and prints a Markdown table.

The job is to bring every machine within half a point of the target, and to copy little. Rebalancer has its own
balance and movement goals for that, and need not fill the machines that are far below the target, as sra must.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import problem
import snapshot


def print_row(folder: Path, solver: str, cluster: snapshot.Snapshot, at: snapshot.Placement, seconds: float) -> None:
    moved, sizes = at != cluster.start, cluster.copied().demand
    share = sizes[moved].sum() / sizes.sum()
    print(
        f"| {folder.name} | {solver} | {cluster.excess(at):.2f} | {share:.2%} | {moved.sum():,} | {seconds:.1f} s |",
        flush=True,
    )


def compare(folder: Path, sra: str, seconds: int) -> None:
    """`sra verify` judges both plans. Rebalancer's time leaves out starting Python and reading the snapshot."""
    cluster = snapshot.read(folder)
    with tempfile.TemporaryDirectory() as scratch:
        theirs, ours = Path(scratch, "theirs"), Path(scratch, "ours")
        started = time.monotonic()
        at = problem.solve(cluster, seconds, seed=1, frugal=True).at
        print_row(folder, "Rebalancer", cluster, at, time.monotonic() - started)
        theirs.mkdir()
        snapshot.write_result(theirs, cluster, at)

        started = time.monotonic()
        command = [sra, "solve", str(folder), "--no-exchange", "--waves=1", "--quiet", f"--out={ours}"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        elapsed = time.monotonic() - started
        print_row(folder, "sra", cluster, snapshot.read_placement(ours, cluster), elapsed)
        for result in theirs, ours:
            subprocess.run([sra, "verify", str(folder), str(result)], stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snapshots", nargs="+", type=Path, metavar="SNAPSHOT")
    parser.add_argument("--seconds", type=int, default=30, metavar="T", help="Rebalancer's time (default 30)")
    parser.add_argument("--sra", default="sra", help="the binary (default: from the PATH)")
    args = parser.parse_args()
    print("| Snapshot | Solver | Peak | Disk copied | Moves | Time |")
    print("|---|---|--:|--:|--:|--:|")
    for folder in args.snapshots:
        compare(folder, args.sra, args.seconds)


if __name__ == "__main__":
    main()
