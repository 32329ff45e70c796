package state

// Work is counted in the units of package pace.
const (
	WorkPerStep     = 45 // a shard's change of place in one layer
	WorkPerMachine  = 40 // scoring a machine
	WorkPerOccupant = 1  // passing over a shard in a machine's list
	WorkPerCount    = 40 // a look at a machine's count of one index or group
	WorkPerProbe    = 12 // a look at a machine's room

	workPerViolationCheck = 3 // passing over a shard while counting those of an index
)

// CacheLine is the padding, in bytes, that keeps the counters of two threads apart.
const CacheLine = 64
