package bench

import (
	"path/filepath"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// Subject is a snapshot under study. It is loaded when its turn comes, so that only one is in
// memory at a time.
type Subject struct {
	Name string
	Load func() (*model.Problem, error)
}

// OnDisk returns a subject for each folder, read with the overrides of source. It goes by the
// folder's own name, or by its path where two names are the same.
func OnDisk(source datasets.Source, dirs []string) []*Subject {
	uses := map[string]int{}
	for _, dir := range dirs {
		uses[filepath.Base(dir)]++
	}
	var subjects []*Subject
	for _, dir := range dirs {
		subject := &Subject{Name: filepath.Base(dir), Load: func() (*model.Problem, error) {
			source.Dir = dir
			snapshot, err := datasets.Read(source)
			if err != nil {
				return nil, err
			}
			return snapshot.Problem, nil
		}}
		if uses[subject.Name] > 1 {
			subject.Name = dir
		}
		subjects = append(subjects, subject)
	}
	return subjects
}

// generated returns subjects made from recipes. A solver's seeds all meet the same snapshot.
func generated(leaves int, names ...string) []*Subject {
	var subjects []*Subject
	for _, name := range names {
		subjects = append(subjects, &Subject{Name: name, Load: func() (*model.Problem, error) {
			return datasets.Generate(datasets.Recipe{Name: name, Machines: leaves, ExchangeablePercent: usualBorrow, Seed: 1})
		}})
	}
	return subjects
}

func subjectNames(subjects []*Subject) []string {
	var names []string
	for _, subject := range subjects {
		names = append(names, subject.Name)
	}
	return names
}
