"""Reads the paper's problem from a Parquet snapshot, and writes a plan for it."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

type Amounts = NDArray[np.float64]
type Placement = NDArray[np.int64]  # the machine of each shard


@dataclass(frozen=True)
class Resource:
    name: str
    transient: bool
    weight: float
    capacity: Amounts  # by machine
    demand: Amounts  # by shard

    @property
    def target(self) -> float:
        """The utilization of a perfectly even cluster, as a fraction."""
        return float(self.demand.sum() / self.capacity.sum())

    def utilization(self, at: Placement) -> Amounts:
        return np.bincount(at, self.demand, len(self.capacity)) / self.capacity


@dataclass(frozen=True)
class Snapshot:
    machines: list[str]  # without the borrowed ones, which stay unused
    zones: list[str]  # by machine
    borrowed: list[str]
    shards: list[str]
    groups: list[str]  # by shard; empty if it has no replica
    start: Placement
    resources: list[Resource]

    def imbalance(self, at: Placement) -> float:
        return sum(100 * r.weight * float(np.abs(r.utilization(at) - r.target).sum()) for r in self.resources)

    def peak(self, at: Placement) -> float:
        """The highest utilization of any resource, in percent."""
        return max(100 * float(r.utilization(at).max()) for r in self.resources)

    def excess(self, at: Placement) -> float:
        """The points by which the hottest machine is above the target, in any resource."""
        return max(100 * (float(r.utilization(at).max()) - r.target) for r in self.resources)

    def copied(self) -> Resource:
        return next(r for r in self.resources if r.transient)


def read(folder: Path) -> Snapshot:
    """Raises ValueError for a snapshot with rules beyond the paper's and zones: they would favour the solver blind to them."""
    machines, shards = pq.read_table(folder / "machines.parquet"), pq.read_table(folder / "shards.parquet")
    names = [column.removeprefix("capacity_") for column in machines.column_names if column.startswith("capacity_")]
    settings = {row["resource"]: row for row in optional_rows(folder / "resources.parquet")}

    # A tolerance is no rule, as --pure ignores it. Nor is an index without a limit.
    known = {"machine_id", "zone", "shard_id", "group", "index", "resource", "transient", "weight", "unit", "tolerance"}
    known |= {f"{kind}_{name}" for kind in ("capacity", "demand") for name in names}
    columns = {*machines.column_names, *shards.column_names}
    columns |= {key for row in settings.values() for key, value in row.items() if value}
    if unknown := sorted(columns - known):
        raise ValueError(f"the paper's problem has no column {', '.join(unknown)}")

    resources = [
        Resource(
            name=name,
            transient=settings.get(name, {}).get("transient") is not False,
            weight=1.0 if (weight := settings.get(name, {}).get("weight")) is None else float(str(weight)),
            capacity=machines[f"capacity_{name}"].to_numpy().astype(np.float64),
            demand=shards[f"demand_{name}"].to_numpy().astype(np.float64),
        )
        for name in names
    ]
    if not all(r.capacity.all() for r in resources):
        raise ValueError("every machine needs some capacity of every resource")
    index = {machine: m for m, machine in enumerate(texts(machines, "machine_id"))}
    homes = texts(shards, "machine_id")
    if not index.keys() >= set(homes):
        raise ValueError("every shard must start on a machine of machines.parquet")
    return Snapshot(
        machines=list(index),
        zones=texts(machines, "zone") if "zone" in machines.column_names else [""] * len(index),
        borrowed=[str(row["machine_id"]) for row in optional_rows(folder / "exchangeable.parquet")],
        shards=texts(shards, "shard_id"),
        groups=texts(shards, "group"),
        start=np.array([index[home] for home in homes]),
        resources=resources,
    )


def optional_rows(path: Path) -> list[dict[str, object]]:
    return list(pq.read_table(path).to_pylist()) if path.exists() else []


def texts(table: pa.Table, column: str) -> list[str]:
    return list(table[column].cast(pa.string()).fill_null("").to_pylist())


def read_placement(folder: Path, snapshot: Snapshot) -> Placement:
    """Returns where the shards are once the plan of a result has run."""
    plan, at = pq.read_table(folder / "plan.parquet"), snapshot.start.copy()
    machines, shards = ({name: i for i, name in enumerate(names)} for names in (snapshot.machines, snapshot.shards))
    for shard, machine in zip(texts(plan, "shard_id"), texts(plan, "to_machine"), strict=True):
        at[shards[shard]] = machines[machine]
    return at


def write_result(folder: Path, snapshot: Snapshot, at: Placement) -> None:
    """Writes what `sra verify` needs: the moves, the rules to judge them by, and the imbalance claimed."""
    moved = np.flatnonzero(at != snapshot.start)
    plan = {
        "wave": np.ones(len(moved), np.int64),
        "shard_id": pa.array(snapshot.shards).take(moved),
        "from_machine": pa.array(snapshot.machines).take(snapshot.start[moved]),
        "to_machine": pa.array(snapshot.machines).take(at[moved]),
    }
    metrics = {
        "format_version": 1,
        "options": {"pure": True, "no_exchange": True, "waves": 1},
        "imbalance_after": snapshot.imbalance(at),
        "returned_machines": snapshot.borrowed,
    }
    pq.write_table(pa.table(plan), folder / "plan.parquet")
    (folder / "metrics.json").write_text(json.dumps(metrics))
