package importer

import (
	"github.com/sra/sra/internal/engine/series"
	"github.com/sra/sra/model"
)

// forecast takes each collection for an index. Those of a time-routed alias have their times in their names.
func (b *builder) forecast() {
	var collections []series.Index
	for s, name := range b.IndexOf {
		if s == 0 || name != b.IndexOf[s-1] {
			collections = append(collections, series.Index{Name: name})
		}
		last := &collections[len(collections)-1]
		last.Copies = append(last.Copies, model.ShardID(s))
	}
	if series.Forecast(b.Problem, collections, b.Origin.Taken, &b.Assumptions) {
		series.KeepCountsEven(b.Problem)
	}
}
