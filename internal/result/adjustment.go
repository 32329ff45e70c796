package result

// Adjustment compares a plan with the earlier one that it started from, in moves.
type Adjustment struct {
	Result  string `json:"result"` // the earlier plan's folder
	Done    int    `json:"done"`   // before the snapshot was taken
	Kept    int    `json:"kept"`
	Dropped int    `json:"dropped"`
	Added   int    `json:"added"`
	// Vetoed lists the shards whose rows were deleted from that plan or from one before it.
	Vetoed []string `json:"vetoed_shards,omitempty"`
	// The first 100 of each.
	DroppedMoves []Move `json:"dropped_moves"`
	AddedMoves   []Move `json:"added_moves"`
}

// Move is a move by its ids. From is "" for a shard that was unassigned.
type Move struct {
	Shard string `json:"shard_id"`
	From  string `json:"from_machine"`
	To    string `json:"to_machine"`
}
