package datasets

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// reader builds a problem in the order of the files, and gathers every fault on the way.
type reader struct {
	source  Source
	faults  faults
	problem *model.Problem
	renamed map[string]bool // the keys of Source.Rename that matched a column

	own, shards               *inputTable
	borrowed, resources, load *inputTable // nil if absent
	origin                    Origin
	loaded                    *LoadMatch // nil without a load table

	machines map[string]model.MachineID
	pools    numbering
}

// Read reads and checks a snapshot. Its error is an *InputError that lists all the faults found.
func Read(source Source) (*Snapshot, error) {
	before, _ := os.Stat(source.Dir)
	snapshot, err := read(source)
	if after, _ := os.Stat(source.Dir); before != nil && after != nil && !os.SameFile(before, after) {
		return read(source) // an import swapped the folder, perhaps between two tables
	}
	return snapshot, err
}

func read(source Source) (*Snapshot, error) {
	if err := checkDir(&source); err != nil {
		return nil, err
	}
	r := &reader{source: source, renamed: map[string]bool{}}
	r.own = r.open(&ownTable, source.Machines, true)
	r.borrowed = r.open(&borrowedTable, source.Exchangeable, false)
	r.shards = r.open(&shardTable, source.Shards, true)
	r.resources = r.open(&resourceTable, "", false)
	r.openLoad()
	origin := readOrigin(source.Dir, &r.faults)
	r.origin, _ = ParseOrigin(origin) // an origin of another shape forbids nothing
	// The cells of one table are judged by those of the others. Were one unread, sound rows would seem wrong.
	if r.faults.err() != nil || !r.readHeaders() {
		return nil, r.faults.err()
	}
	r.assumeImportedUnit()
	r.readMachines()
	order := r.readShards()
	r.readAmounts()
	r.problem.NoPromotions, r.problem.Elects = r.origin.NoPromotions, r.origin.Elects
	r.checkHeaders()
	r.checkNames()
	r.checkShardNumbers()
	if err := r.faults.err(); err != nil {
		return nil, err
	}
	sortProblem(r.problem, order)
	r.addMachines()
	r.growDemand()
	snapshot := &Snapshot{Problem: r.problem, IgnoredColumns: r.ignoredColumns(), Load: r.loaded, Origin: origin, Assumptions: r.origin.Assumptions}
	r.pinShards()
	snapshot.otherPools = r.pinOtherPools()
	r.spreadIndexes()
	r.measureTolerances()
	if err := r.faults.err(); err != nil {
		return nil, err
	}
	snapshot.Source = r.source
	return snapshot, nil
}

// readHeaders starts the problem from the tables' columns, and reports whether their rows can be read.
func (r *reader) readHeaders() bool {
	var tables []*table.Table
	for _, t := range r.tables() {
		tables = append(tables, t.Table)
	}
	table.ShareDecimalMarks(tables)
	for _, old := range slices.Sorted(maps.Keys(r.source.Rename)) {
		if !r.renamed[old] && !r.source.isRecorded("rename") {
			r.faults.addf("", "--rename names the column %q, which no table has", old)
		}
	}
	before := r.faults.count()
	r.requireKeys()
	if r.load != nil && r.faults.count() == before {
		r.joinLoad()
	}
	rowsReadable := r.faults.count() == before
	if r.load != nil && !rowsReadable {
		return false // the flags may name a resource that it would have brought
	}
	return r.readResources() && rowsReadable
}

func (r *reader) requireKeys() {
	for _, t := range present(r.own, r.borrowed, r.shards) {
		t.require("machine_id", "")
	}
	r.shards.require("shard_id", "")
	if !r.source.NoConflicts {
		r.shards.require("group", "; or pass --no-conflicts if no shards are replicas")
	}
	if r.own.Rows == 0 {
		r.faults.addf(r.own.Path, "has no rows; list the machines of the cluster")
	}
}

func checkDir(source *Source) error {
	if source.Dir == "" {
		if source.Machines == "" || source.Shards == "" {
			return InputErrorf("name a snapshot folder, or both --machines and --shards")
		}
		return nil
	}
	info, err := os.Stat(source.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return InputErrorf("the snapshot %q does not exist; name a folder with the tables machines and shards", source.Dir)
	case err != nil:
		return InputErrorf("cannot read the snapshot: %v", err)
	case !info.IsDir():
		return InputErrorf("%q is a file; name the folder that holds the tables, or use --machines and --shards", source.Dir)
	case source.Shards == "" && isResult(source.Dir):
		return InputErrorf("%q is a result, not a snapshot; the cluster after its plan is %q", source.Dir, filepath.Join(source.Dir, AfterDir))
	}
	return nil
}

// open reads the table at path or, if that is empty, the one in the snapshot's folder.
func (r *reader) open(schema *schema, path string, required bool) *inputTable {
	if path == "" && r.source.Dir != "" {
		var err error
		path, err = findTable(r.source.Dir, schema.name)
		if err == nil && path == "" {
			err = refuseMisspelt(r.source.Dir, schema.name)
		}
		if err != nil {
			r.faults.add(err)
			return nil
		}
	}
	if path == "" {
		if required {
			r.faults.addf(r.source.Dir, "has no %[1]s.parquet or %[1]s.csv; add one, or name it with --%[1]s", schema.name)
		}
		return nil
	}
	column := func(header string) (string, table.Role) {
		if old, found := r.renameOf(schema, header); found {
			header = r.source.Rename[old]
		}
		return schema.column(header)
	}
	cells, err := table.Read(path, table.Options{Column: column, MaxRows: schema.maxRows})
	if err != nil {
		r.faults.add(err)
		return nil
	}
	t := &inputTable{Table: cells, schema: schema, faults: &r.faults, asWritten: r.source.AsWritten}
	for _, header := range t.Headers {
		if old, found := r.renameOf(schema, header); found {
			r.renamed[old] = true
		}
		if _, role := column(header); role == table.Ignored && !isFrameIndex(header) {
			t.ignored = append(t.ignored, header)
		}
	}
	return t
}

// tables returns the tables that were read.
func (r *reader) tables() []*inputTable {
	return present(r.own, r.borrowed, r.shards, r.resources, r.load)
}

func present(tables ...*inputTable) []*inputTable {
	return slices.DeleteFunc(tables, func(t *inputTable) bool { return t == nil })
}

func (r *reader) ignoredColumns() (names []string) {
	for _, t := range r.tables() {
		for _, header := range t.ignored {
			names = append(names, t.schema.name+"."+header)
		}
	}
	slices.Sort(names)
	return names
}

// renameOf returns the key of Source.Rename that applies to a header. One that names the table wins.
func (r *reader) renameOf(schema *schema, header string) (string, bool) {
	keys := slices.Sorted(maps.Keys(r.source.Rename))
	for _, name := range []string{schema.name + "." + header, header} {
		if i := slices.IndexFunc(keys, func(old string) bool { return ResourceName(old) == ResourceName(name) }); i >= 0 {
			return keys[i], true
		}
	}
	return "", false
}

// isFrameIndex reports whether a column is the row number that a data frame adds by itself.
func isFrameIndex(header string) bool {
	return header == "" || strings.HasPrefix(header, "__index_level_") || strings.HasPrefix(header, "Unnamed: ")
}

func readOrigin(dir string, faults *faults) json.RawMessage {
	path := filepath.Join(dir, originFile)
	origin, err := os.ReadFile(path)
	if dir == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	faults.add(err)
	if err == nil && !json.Valid(origin) {
		faults.addf(path, "is not JSON; import the snapshot again, or remove the file")
	}
	return origin
}
