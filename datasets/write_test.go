package datasets

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func expectRoundTrip(t *testing.T, snapshot *Snapshot) {
	t.Helper()
	for _, format := range []Format{Parquet, CSV} {
		dir := t.TempDir()
		check(t, writeSnapshotFiles(dir, snapshot, format))
		again := mustRead(t, Source{Dir: dir})
		expectSame(t, again.Problem, snapshot.Problem)
		expect(t, "origin", again.Origin, snapshot.Origin)
		expect(t, "ignored columns", again.IgnoredColumns, nil)
	}
}

func TestSnapshotsReadBack(t *testing.T) {
	expectRoundTrip(t, mustRead(t, fixture))
	for seed := range uint64(30) {
		p, _ := testcluster.Case(seed, testcluster.Small, 1, ^testcluster.Fractional)
		Sort(p)
		expectRoundTrip(t, &Snapshot{Problem: p})
	}
}

func TestFloatsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	shards := "shard_id,group,machine_id,demand_disk"
	for s := range 200 {
		shards += fmt.Sprintf(" / s%d,,A,%v", s, random.ExpFloat64()/3)
	}
	expectRoundTrip(t, plain.with(files{"shards.csv": shards}).read(t, Source{}))
}

func TestWholeAmountsAreIntegerColumns(t *testing.T) {
	dir := t.TempDir()
	check(t, WriteSnapshot(dir, mustRead(t, fixture), Parquet))
	type row struct {
		CPU int64 `parquet:"capacity_cpu"`
	}
	text, err := os.ReadFile(filepath.Join(dir, "exchangeable.parquet"))
	check(t, err)
	file, err := parquet.OpenFile(bytes.NewReader(text), int64(len(text)))
	check(t, err)
	expect(t, "type", file.Root().Column("capacity_cpu").Type().Kind(), parquet.Int64)
	rows, err := parquet.Read[row](file, file.Size())
	check(t, err)
	expect(t, "rows", rows, []row{{4}})
}

func TestSnapshotIsReplacedOnlyByItsMaker(t *testing.T) {
	snapshot, dir := mustRead(t, fixture), t.TempDir()
	expectInputError(t, WriteSnapshot(plain.write(t), snapshot, CSV), "is not an earlier snapshot")
	snapshot.Maker = "import"
	check(t, WriteSnapshot(dir, snapshot, CSV))
	check(t, WriteSnapshot(dir, snapshot, Parquet))
	_, err := BeginResult(dir)
	expectInputError(t, err, "it is a snapshot from `import`")
	snapshot.Maker = "generate"
	expectInputError(t, WriteSnapshot(dir, snapshot, CSV), "it is a snapshot from `import`")
	expectSame(t, mustRead(t, Source{Dir: dir}).Problem, snapshot.Problem)
}

func TestRowOrderNeverMatters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(10) {
		p := testcluster.Random(seed, testcluster.Small, ^testcluster.Fractional)
		Sort(p)
		dir := t.TempDir()
		check(t, writeSnapshotFiles(dir, &Snapshot{Problem: p}, CSV))
		paths, _ := filepath.Glob(filepath.Join(dir, "*.csv"))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			check(t, err)
			lines := slices.Collect(strings.Lines(string(text)))
			random.Shuffle(len(lines)-1, func(a, b int) { lines[a+1], lines[b+1] = lines[b+1], lines[a+1] })
			check(t, os.WriteFile(path, []byte(strings.Join(lines, "")), 0o666))
		}
		expectSame(t, mustRead(t, Source{Dir: dir}).Problem, p)
	}
}

func TestSort(t *testing.T) {
	p := model.NewProblem(model.Resource{Name: "disk"}, model.Resource{Name: "cpu"})
	b := p.AddMachine(model.Machine{ID: "b", Labels: []string{"y", "x", "y"}}, 1, 2)
	p.AddMachine(model.Machine{ID: "a"}, 3, 4)
	p.AddGroup(model.Group{Name: "unused"})
	p.Requirements = append(p.Requirements, []string{"y", "x"}, []string{"x", "y"}, nil)
	p.AddShard(model.Shard{ID: "t", Home: b, Group: p.AddGroup(model.Group{Name: "g"}), Requires: 1}, 5, 6)
	p.AddShard(model.Shard{ID: "s", Home: model.Unassigned, Requires: 2}, 7, 8)
	p.AddShard(model.Shard{ID: "u", Home: b, Requires: 3}, 0, 0)
	Sort(p)
	expect(t, "machines", p.Machines, []model.Machine{{ID: "a"}, {ID: "b", Labels: []string{"x", "y"}}})
	expect(t, "shards", p.Shards, []model.Shard{{ID: "s", Home: -1, Requires: 1}, {ID: "t", Home: 1, Group: 1, Requires: 1}, {ID: "u", Home: 1}})
	expect(t, "amounts", slices.Concat(p.Capacity.Values, p.Demand.Values), []int64{4, 3, 2, 1, 8, 7, 6, 5, 0, 0})
	expect(t, "groups", p.Groups, []model.Group{{}, {Name: "g"}})
}

func TestSortedOrderEqualsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		names, want := make([]string, random.IntN(40)), []int32{}
		for i := range names {
			names[i], want = "shared", append(want, int32(i))
			for range random.IntN(6) {
				names[i] += []string{"a", "b", "\x00", "a-long-part"}[random.IntN(4)]
			}
		}
		slices.SortStableFunc(want, func(a, b int32) int { return strings.Compare(names[a], names[b]) })
		expect(t, "order", sortedOrder(len(names), func(i int) string { return names[i] }), want)
	}
}
