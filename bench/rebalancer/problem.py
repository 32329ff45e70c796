"""States the paper's problem or the default plan's job, in one wave without exchange, in Rebalancer's specs."""

import math
import random
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from rebalancer import ProblemSolver, specs

import search
from snapshot import Placement, Resource, Snapshot

# The package's types give its enums by name, but its parser reads only their Thrift numbers.
AFTER: Final[Any] = 1
DURING: Final[Any] = 3
ABSOLUTE: Final[Any] = 1
RELATIVE: Final[Any] = 2
MAX: Final[Any] = 1
MIN: Final[Any] = 2
LINEAR: Final[Any] = 1
RELATIVE_UTIL: Final[Any] = 3

TOLERANCE: Final = 0.005  # of the default plan, as a fraction


@dataclass(frozen=True)
class Solution:
    at: Placement
    evaluations: int
    search_seconds: float


def solve(snapshot: Snapshot, seconds: int, seed: int, frugal: bool = False) -> Solution:
    """Uses a thread for each core. `seconds` limits the search, and not the building of the model.

    If frugal, it aims to bring every machine within the tolerance of the target, and to copy little.
    """
    solver = ProblemSolver("sra", "benchmark")
    solver.set_log_level("ERR").disable_solution_summary().use_parallelized_new_materializer()
    solver.set_object_name("shard").set_container_name("machine")

    # Rebalancer's own seed only breaks ties, so ours also shuffles the order in which it meets things.
    shuffler = random.Random(seed)
    machines = shuffler.sample(snapshot.machines, len(snapshot.machines))
    held: dict[str, list[str]] = {machine: [] for machine in machines}
    for shard, m in zip(snapshot.shards, snapshot.start.tolist(), strict=True):
        held[snapshot.machines[m]].append(shard)
    solver.set_assignment(held)
    solver.add_scope("cluster", dict.fromkeys(machines, "all"))

    for resource in snapshot.resources:
        solver.add_object_dimension(resource.name, dict(zip(snapshot.shards, resource.demand.tolist(), strict=True)))
        capacity = dict(zip(snapshot.machines, resource.capacity.tolist(), strict=True))
        solver.add_container_dimension(resource.name, capacity)
        add_capacity(solver, resource, overlaps=resource.transient or frugal)
    add_conflicts(solver, snapshot)

    # A shard's size is its weighted demand, as a share of the mean machine.
    size = np.sum([r.weight * r.demand / r.capacity.mean() for r in snapshot.resources], axis=0)
    if frugal:
        size = snapshot.copied().demand / snapshot.copied().capacity.mean()
    solver.add_object_dimension("shard size", dict(zip(snapshot.shards, size.tolist(), strict=True)))
    for position, price in enumerate(search.FRUGAL_PRICES if frugal else search.PRICES):
        for resource in snapshot.resources:
            add_imbalance(solver, resource, position, exact=not price, tolerance=TOLERANCE if frugal else 0)
        if price:
            spec = specs.MinimizeMovementSpec(name=f"moves {position}", scope="machine", dimension="shard size")
            solver.add_goal(
                {"minimizeMovementSpec": spec | {"magicScaling": False, "doNotNormalize": True}}, price, position
            )
    solver.add_solver({"localSearchStageSolverSpec": search.stages(snapshot, seconds, seed)})

    answer = solver.solve()
    index = {machine: m for m, machine in enumerate(snapshot.machines)}
    report = answer["solverSummaries"][0]
    return Solution(
        at=np.array([index[answer["assignment"][shard]] for shard in snapshot.shards]),
        evaluations=report["evalStats"]["numEvals"],
        search_seconds=report["moveStats"]["durationSecs"],
    )


def add_capacity(solver: ProblemSolver, resource: Resource, overlaps: bool) -> None:
    spec = specs.CapacitySpec(name=f"capacity of {resource.name}", scope="machine", dimension=resource.name)
    spec["definition"] = DURING if overlaps else AFTER
    solver.add_constraint({"capacitySpec": spec})


def add_conflicts(solver: ProblemSolver, snapshot: Snapshot) -> None:
    members = defaultdict(list)
    for shard, group in zip(snapshot.shards, snapshot.groups, strict=True):
        members[group].append(shard)
    if replicas := {group: shards for group, shards in members.items() if group and len(shards) > 1}:
        solver.add_partition("group", replicas)
        spec = specs.GroupCountSpec(name="conflict", scope="machine", partitionName="group", definition=DURING)
        spec["limit"] = {"type": ABSOLUTE, "globalLimit": 1}
        solver.add_constraint({"groupCountSpec": spec})
        if (zones := len(set(snapshot.zones))) > 1:
            solver.add_scope("zone", dict(zip(snapshot.machines, snapshot.zones, strict=True)))
            spec = specs.GroupCountSpec(name="zones", scope="zone", partitionName="group", definition=DURING)
            limits = {group: float(math.ceil(len(shards) / zones)) for group, shards in replicas.items()}
            spec["limit"] = {"type": ABSOLUTE, "globalLimit": 1, "groupLimits": limits}
            solver.add_constraint({"groupCountSpec": spec})


def add_imbalance(solver: ProblemSolver, resource: Resource, position: int, exact: bool, tolerance: float) -> None:
    """Adds the sum over the machines of the distance of utilization from the target to a goal of the tuple."""
    name = resource.name
    if not exact or np.ptp(resource.capacity) == 0:
        # The balance spec is the mean surplus, and is quicker than the two sides. The surplus equals the
        # shortfall on equal machines, and on others is near enough for the early stages.
        balance = specs.BalanceSpec(
            name=f"surplus of {name} {position}", scope="machine", dimension=name, formula=LINEAR
        )
        balance |= {"boundType": RELATIVE_UTIL, "upperBound": resource.target + tolerance}
        solver.add_goal({"balanceSpec": balance}, 2 * len(resource.capacity) * resource.weight, position)
        return
    for side, bound in (("surplus", MAX), ("shortfall", MIN)):
        spec = specs.CapacitySpec(name=f"{side} of {name} {position}", scope="machine", dimension=name, bound=bound)
        # The legacy formula divides by each machine's capacity, and the other by the mean.
        spec |= {"limit": {"type": RELATIVE, "globalLimit": resource.target}, "useLegacyFormula": True}
        solver.add_goal({"capacitySpec": spec}, resource.weight, position)
