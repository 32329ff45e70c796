"""The stages and move types of Rebalancer's local search: the best that short trials found.

Its exhaustive moves are too slow for a thousand machines, so each stage samples. It accepts any gain, and small
early gains use up the room that transient resources leave for arrivals. So moves have a price, which falls to 0.
"""

from typing import Any, Final

from rebalancer import specs

from snapshot import Snapshot

BATCHING: Final[Any] = 1  # see the enums in problem.py

# The price of a move in each goal of the tuple, in shard sizes. A move can gain at most two sizes.
PRICES: Final = (0.0, 0.4, 1.1)

# The same for the default plan's job, in bytes copied. The last is too low to hold any machine above the tolerance.
FRUGAL_PRICES: Final = (0.1, 1.0, 1.9)

EVALUATIONS_PER_SECOND: Final = 200_000  # roughly, on two cores; it only scales the samples
SHARDS_PER_SHIFT: Final = 3  # a shift is the best among at least this many shards of the hot machine


def stages(snapshot: Snapshot, seconds: int, seed: int) -> specs.LocalSearchStageSolverSpec:
    machines, evaluations = len(snapshot.machines), seconds * EVALUATIONS_PER_SECOND
    targets = max(32, evaluations // (len(snapshot.shards) * SHARDS_PER_SHIFT))
    shift: specs.MoveTypeSpec = {
        "singleRandomStratifiedMoveTypeSpec": {
            "stratifiedSampleSize": {"defaultSampleSize": min(targets, machines)},
            "destinationsToExplore": {"moveToScopeItems": {"defaultScopeItems": {"scopeName": "cluster"}}},
        }
    }
    swap: specs.MoveTypeSpec = {"swapMoveTypeSpec": {"greedyOnSrc": True, "sampleSize": {"defaultSampleSize": 2}}}
    # A swap samples the shards but visits every machine, so a large cluster has no time for any.
    sampled = [shift, swap] if machines**2 <= evaluations else [shift]
    exhaustive: list[specs.MoveTypeSpec] = [
        {"singleMoveTypeSpec": {}},
        {"swapMoveTypeSpec": {}},
        {"singleEndChainMoveTypeSpec": {}},
        {"tripleLoopMoveTypeSpec": {}},
    ]

    def stage(position: int, moves: list[specs.MoveTypeSpec], share: float) -> specs.LocalSearchStageSpec:
        """Lowers one goal of the tuple, whatever becomes of the others, for at most a share of the time."""
        return {
            "begin": position,
            "end": position + 1,
            "higherPriorityObjConfig": {"tuplePosToAllowedWorsening": {p: {"absolute": 1e12} for p in range(position)}},
            "solverSpec": {
                "moveTypeList": moves,
                "minHotObjects": SHARDS_PER_SHIFT,
                "solveTime": round(share * seconds),
                "randomSeed": seed,
                "parallelExecutionConfig": {"strategy": BATCHING, "batchSize": 16},
            },
        }

    # A stage that finds no more moves leaves its time to the later ones.
    return {
        "solveTime": seconds,
        "stageSpecs": [
            stage(2, [shift], 0.25),
            stage(1, sampled, 0.35),
            stage(0, sampled, 1),
            stage(0, exhaustive, 1),
        ],
    }
