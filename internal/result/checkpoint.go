package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

const (
	checkpointKind    = "sra checkpoint"
	checkpointVersion = 3
)

// CheckpointFile is where one search saves its progress.
type CheckpointFile struct {
	Path        string
	Fingerprint string // of the problem
	Algorithm   string
	Options     model.Options
}

// checkpointJSON numbers shards and machines as the problem with that fingerprint does.
type checkpointJSON struct {
	Kind           string             `json:"kind"`
	FormatVersion  int                `json:"format_version"`
	Fingerprint    string             `json:"fingerprint"`
	Search         settings           `json:"search"`
	Done           float64            `json:"done"`
	Waves          [][][3]int32       `json:"waves"` // shard, from, to
	Returned       []model.MachineID  `json:"returned"`
	Promotions     [][2]model.ShardID `json:"promotions,omitempty"` // from, to; all before the first wave
	TrafficSeconds float64            `json:"traffic_seconds,omitempty"`
}

// Write replaces the file in one step. Call Read first: it refuses a file that is not ours.
func (f *CheckpointFile) Write(checkpoint *model.Checkpoint) error {
	stored := checkpointJSON{
		Kind: checkpointKind, FormatVersion: checkpointVersion, Fingerprint: f.Fingerprint,
		Search: f.settings(), Done: checkpoint.Done, TrafficSeconds: checkpoint.TrafficSeconds,
		Waves: make([][][3]int32, len(checkpoint.Plan.Waves)), Returned: checkpoint.Plan.Returned,
	}
	for _, promotion := range checkpoint.Plan.Promotions {
		stored.Promotions = append(stored.Promotions, [2]model.ShardID{promotion.From, promotion.To})
	}
	for w, wave := range checkpoint.Plan.Waves {
		for _, move := range wave {
			stored.Waves[w] = append(stored.Waves[w], [3]int32{int32(move.Shard), int32(move.From), int32(move.To)})
		}
	}
	text, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return renameio.WriteFile(f.Path, append(text, '\n'), 0o666, renameio.WithTempDir(filepath.Dir(f.Path)))
}

// Read returns the saved checkpoint, or nil if there is none yet. It returns a *datasets.InputError if the
// file cannot be written later, is no checkpoint, or belongs to another snapshot or other options.
// The plan's numbers are as the file gave them: pass it through Verify.
func (f *CheckpointFile) Read() (*model.Checkpoint, error) {
	if info, err := os.Stat(f.Path); err == nil && !info.Mode().IsRegular() {
		return nil, refusef(f.Path, "is not a plain file; name a new file for the checkpoint")
	}
	probe, err := renameio.NewPendingFile(f.Path, renameio.WithTempDir(filepath.Dir(f.Path)))
	if err != nil {
		return nil, refusef(f.Path, "cannot be written (%v); name a file in a folder that can", err)
	}
	_ = probe.Cleanup()
	text, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, datasets.InputErrorf("%v", err)
	}
	var stored checkpointJSON
	err = json.Unmarshal(text, &stored)
	switch {
	case stored.Kind == checkpointKind && stored.FormatVersion > checkpointVersion:
		return nil, newerFormat(f.Path, stored.FormatVersion, checkpointVersion)
	case err != nil || stored.Kind != checkpointKind || stored.Done < 0 || stored.Done > 1 || stored.TrafficSeconds < 0:
		return nil, refusef(f.Path, "is not a checkpoint, or is damaged; remove it, or name a new file")
	case stored.Fingerprint != f.Fingerprint:
		return nil, refusef(f.Path, "is a checkpoint from another snapshot, or from this one with other overrides such as --drain; remove it to start afresh, or name a new file")
	}
	stored.migrate(&f.Options)
	if err := stored.Search.match(f.settings()); err != nil {
		return nil, refusef(f.Path, "is a checkpoint made with other options: %v; repeat them, or remove the file", err)
	}
	return stored.checkpoint(), nil
}

func (stored *checkpointJSON) checkpoint() *model.Checkpoint {
	checkpoint := &model.Checkpoint{Done: stored.Done, TrafficSeconds: stored.TrafficSeconds, Plan: model.Plan{Returned: stored.Returned}}
	for _, pair := range stored.Promotions {
		checkpoint.Plan.Promotions = append(checkpoint.Plan.Promotions, model.Promotion{From: pair[0], To: pair[1]})
	}
	for _, wave := range stored.Waves {
		moves := make([]model.Move, len(wave))
		for i, move := range wave {
			moves[i] = model.Move{Shard: model.ShardID(move[0]), From: model.MachineID(move[1]), To: model.MachineID(move[2])}
		}
		checkpoint.Plan.Waves = append(checkpoint.Plan.Waves, moves)
	}
	return checkpoint
}
