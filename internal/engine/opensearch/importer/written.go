package importer

// leastWrites is the share of the busiest index's writes from which an index counts as being written.
// A trickle comes and goes from one import to the next, and is not worth any copying.
const leastWrites = 0.1

// markWritten asks for the primaries of the indexes being written to be spread, as every write passes
// through its primary first.
func (b *builder) markWritten() {
	writes, most := map[*index]int64{}, int64(0)
	for i := range b.copies {
		c := &b.copies[i]
		if work := b.work(c, indexing); work.Known() && c.Primary {
			writes[c.index] += work.Operations
			most = max(most, writes[c.index])
		}
	}
	for i := range b.copies {
		if ix := b.copies[i].index; !ix.written && most > 0 && float64(writes[ix]) >= leastWrites*float64(most) {
			ix.written = true
			b.Notes.Add("being written, so a plan spreads their primaries", ix.name)
		}
	}
}
