package advise

import (
	"path/filepath"
	"testing"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// The command that advice prints must solve the very problem of the trial.
func TestTheBorrowedTableRepeatsTheTrial(t *testing.T) {
	for seed := range uint64(30) {
		p, _ := testcluster.Case(seed, testcluster.Small, 1, testcluster.All)
		source := datasets.Source{Dir: filepath.Join(t.TempDir(), "snapshot")}
		if err := datasets.WriteSnapshot(source.Dir, &datasets.Snapshot{Problem: p}, datasets.Parquet); err != nil {
			t.Fatal(err)
		}
		read := func() *model.Problem {
			snapshot, err := datasets.Read(source)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			return snapshot.Problem
		}
		question := Question{Problem: read()}
		tried := Trial{Borrowed: 1 + int(seed%5), Waves: 1}
		var err error
		source.Exchangeable, err = question.WriteBorrowed(bench.Folder(t.TempDir()), tried)
		if err != nil {
			t.Fatal(err)
		}
		if solved, _ := question.setting(tried.Borrowed, tried.Waves); datasets.Fingerprint(read()) != datasets.Fingerprint(solved) {
			t.Errorf("seed %d: the table gives another problem", seed)
		}
	}
}
