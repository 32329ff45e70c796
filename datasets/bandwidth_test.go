package datasets

import (
	"path/filepath"
	"testing"

	"github.com/sra/sra/model"
)

func TestBandwidthAndPrimariesReadBack(t *testing.T) {
	for cell, want := range map[string]model.Rate{
		"100mb/s": {PerSecond: 100 << 20, Bytes: true}, "1.5 GiB / sec": {PerSecond: 3 << 29, Bytes: true}, "0.25": {PerSecond: 0.25},
	} {
		rate, err := ParseRate(cell)
		check(t, err)
		expect(t, cell, rate, want)
		snapshot := files{
			"machines.csv": "machine_id,capacity_disk,half_duplex,bandwidth / B,100,true, / A,100,," + formatRate(rate),
			"shards.csv":   "shard_id,group,machine_id,demand_disk,primary / s2,g,B,20,true / s1,g,A,10,",
		}.read(t, Source{})
		p := snapshot.Problem
		expect(t, "rates", []model.Rate{p.Machines[0].Bandwidth, p.Machines[1].Bandwidth}, []model.Rate{want, {}})
		expect(t, "half duplex", p.Machines[1].HalfDuplex, true)
		expect(t, "primaries", p.Primaries(), []model.ShardID{model.NoShard, 1})
		for _, format := range []Format{Parquet, CSV} {
			dir := filepath.Join(t.TempDir(), "copy")
			check(t, WriteSnapshot(dir, snapshot, format))
			expectSame(t, mustRead(t, Source{Dir: dir}).Problem, p)
		}
	}
}

func TestBadBandwidthsAndTwoPrimaries(t *testing.T) {
	_, err := Read(Source{Dir: files{
		"machines.csv": "machine_id,capacity_disk,bandwidth / A,100,100Mb/s / B,100,1gbps / C,100,0 / D,100,fast",
		"shards.csv":   "shard_id,group,machine_id,demand_disk,primary / s1,g,A,10,true / s2,g,B,20,true",
	}.write(t)})
	expect(t, "faults", len(expectInputError(t, err, "looks like bits", "not a rate above 0", "mark one copy")), 5)
}
