package result

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/sra/sra/model"
)

// settings decide which plan is valid and best, so a search resumes only under the same ones. An
// option that a file does not record has its zero value.
type settings struct {
	model.Options
	Algorithm string `json:"algorithm"`
	Seed      uint64 `json:"seed,string"` // hides that of Options: a JSON number loses digits
}

// settings leaves out time, effort and threads, so that a search may resume with more of each.
func (f *CheckpointFile) settings() settings {
	s := settings{Options: f.Options, Algorithm: f.Algorithm, Seed: f.Options.Seed}
	s.TimeLimit, s.Effort, s.Threads = 0, 0, 0
	return s
}

// match names the first setting that has changed.
func (s settings) match(now settings) error {
	was, errWas := s.byName()
	is, errIs := now.byName()
	if err := errors.Join(errWas, errIs); err != nil {
		return err
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(was)), slices.Sorted(maps.Keys(is))) {
		if !reflect.DeepEqual(was[name], is[name]) {
			return fmt.Errorf("%s was %v and is now %v", name, cmp.Or[any](was[name], "not set"), cmp.Or[any](is[name], "not set"))
		}
	}
	return nil
}

func (s settings) byName() (values map[string]any, err error) {
	text, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(text, &values)
	}
	return values, err
}
