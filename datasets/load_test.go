package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

// The naive join looks through every row for every shard.
func TestLoadAgreesWithANaiveJoin(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		type row struct {
			column int // of loadKeyColumns
			name   string
			amount float64
		}
		var keys [][3]string // of each shard
		var rows []row
		shards, load, listed := "shard_id,group,index,machine_id,demand_disk", "shard_id,group,index,demand_qps", map[string]bool{}
		for s := range 20 {
			group := random.IntN(9)
			key := [3]string{fmt.Sprintf("s%02d", s), fmt.Sprint("g", group), fmt.Sprint("x", group/3)}
			keys, shards = append(keys, key), shards+" / "+strings.Join(key[:], ",")+",A,1"
			if column := random.IntN(6); column < 3 && !listed[key[column]] {
				var cells [3]string
				cells[column], listed[key[column]] = key[column], true
				rows = append(rows, row{column, key[column], float64(random.IntN(1000)) / 8})
				load += fmt.Sprintf(" / %s,%v", strings.Join(cells[:], ","), rows[len(rows)-1].amount)
			}
		}
		dir := files{"machines.csv": "machine_id,capacity_disk / A,100", "shards.csv": shards, "load.csv": load}.write(t)
		snapshot, err := Read(Source{Dir: dir, Load: filepath.Join(dir, "load.csv")})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		p, without := snapshot.Problem, 0
		for s, key := range keys {
			want, narrowest := 0.0, len(loadKeyColumns)
			for _, r := range rows {
				copies := 0.0
				for _, other := range keys {
					if other[r.column] == r.name {
						copies++
					}
				}
				if key[r.column] == r.name && r.column < narrowest {
					want, narrowest = r.amount/copies, r.column
				}
			}
			if narrowest == len(loadKeyColumns) {
				without++
			}
			qps := p.ResourceNamed("qps")
			if got := p.Resources[qps].Value(p.Demand.Row(s)[qps]); math.Abs(got-want) > 1e-9 {
				t.Errorf("seed %d: %s has %v, want %v", seed, key[0], got, want)
			}
		}
		expect(t, "shards without a row", snapshot.Load.Resources[0].ShardsWithout.Count, without)
	}
}
