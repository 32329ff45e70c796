package datasets

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const machineHeader, shardHeader = "machine_id,capacity_disk", "shard_id,group,machine_id,demand_disk"

func machinesWith(columns, rows string) files {
	return files{"machines.csv": machineHeader + columns + " / " + rows}
}

func shardsWith(columns, rows string) files {
	return files{"shards.csv": shardHeader + columns + " / " + rows}
}

// Each mistake is refused, is accepted with --as-written, and then opens as sra writes it.
func TestSuspectInput(t *testing.T) {
	for _, c := range []struct {
		column, want string
		changes      files
	}{
		{"group", `row 3, column group: "0" is a shard's number, which the indexes "x" and "y"`, shardsWith(",index", "a,0,A,1,x / b,0,B,1,y")},
		{"group", `"shard1" is a shard's number`, shardsWith(",index", "a,shard1,A,1,x / b,shard1,B,1,y")},
		{"group", "4 of 7 copies share a machine", shardsWith("", "a,0,A,1 / b,0,A,1 / c,0,B,1 / d,0,B,1 / e,1,A,1 / f,1,A,1 / g,1,A,1")},
		{"is_pinned", "--rename 'is_pinned=pinned'", shardsWith(",is_pinned", "a,,A,1,true")},
		{"reserved_dsk", "if it is reserved_disk", machinesWith(",reserved_dsk", "A,100,5 / B,100,5")},
		{"status", `"Draining" is a state`, machinesWith(",status", "A,100,up / B,100,Draining")},
		{"fill_limit_disk", `"0.85" is a small part of the machine's capacity of 1000`, machinesWith(",fill_limit_disk", "A,1000,0.85 / B,1000,850")},
		{"fill_limit_disk", `"85" is a small part`, machinesWith(",fill_limit_disk", "A,1000,85 / B,100,85")},
		{"reserved_disk", `"0.15" is a tiny part`, machinesWith(",reserved_disk", "A,1000,0.15 / B,1000,")},
		{"machine_id", `row 4, column machine_id: "a" is nearly the machine "A"`, machinesWith("", "A,100 / B,100 / a,100")},
		{"machine_id", `exchangeable.csv, row 2, column machine_id: "b" is nearly`, files{"exchangeable.csv": machineHeader + " / b,100"}},
		{"hostname", `"h" is the host of several machines`, machinesWith(",Host Name", "A,100,h / B,100,h")},
		{"host", `"H" is nearly the host "h"`, machinesWith(",host", "A,100,h / B,100,H")},
		{"host", `is also a host in the zone "a"`, machinesWith(",host,zone", "A,100,h1,a / B,100,h1,b")},
		{"shard_id", `"S1" is nearly the shard "s1"`, shardsWith("", "s1,,A,1 / S1,,B,1")},
		{"group", `"logs" is nearly the group "Logs"`, shardsWith("", "a,Logs,A,1 / b,logs,B,1 / c,logs,A,1")},
		{"index", `"X" is nearly the index "x"`, shardsWith(",index", "a,,A,1,x / b,,B,1,X")},
		{"labels", `nearly the required label "ssd"`, machinesWith(",labels", "A,100,ssd / B,100,SSD").with(shardsWith(",requires", "a,,A,1,ssd"))},
		{"shard_id", `"1.23457E+15" looks like an id that a spreadsheet has rounded`, shardsWith("", "1.23457E+15,,A,1")},
		{"group", `"1,23457E+15" looks like`, shardsWith("", `a,"1,23457E+15",A,1`)},
	} {
		t.Run(c.want, func(t *testing.T) {
			dir := plain.with(c.changes).write(t)
			_, err := Read(Source{Dir: dir})
			if faults := expectInputError(t, err, c.want, "--as-written", c.column); len(faults) != 1 {
				t.Errorf("want one fault, got: %v", err)
			}
			meant := mustRead(t, Source{Dir: dir, AsWritten: []string{c.column}})
			for _, format := range []Format{Parquet, CSV} {
				out := filepath.Join(t.TempDir(), "out")
				check(t, WriteSnapshot(out, meant, format))
				expectSame(t, mustRead(t, Source{Dir: out}).Problem, meant.Problem)
			}
		})
	}
}

func TestEditedTableIsCheckedAgain(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	check(t, WriteSnapshot(out, plain.read(t, Source{}), CSV))
	check(t, os.WriteFile(filepath.Join(out, "machines.csv"), []byte(machineHeader+"\nA,100\nB,100\na,100\n"), 0o666))
	_, err := Read(Source{Dir: out})
	expectInputError(t, err, "is nearly the machine")
}

func TestCopiedAfterStillOpens(t *testing.T) {
	meant := plain.with(machinesWith("", "A,100 / B,100 / a,100")).read(t, Source{AsWritten: []string{"machine_id"}})
	for _, format := range []Format{Parquet, CSV} {
		dir := t.TempDir()
		check(t, writeSnapshotFiles(dir, meant, format)) // with no manifest
		expectSame(t, mustRead(t, Source{Dir: dir}).Problem, meant.Problem)
	}
}

func TestLookalikesThatAreNotSuspect(t *testing.T) {
	for _, changes := range []files{
		shardsWith(",index", "a,0,A,1,x / b,0,B,1,x / c,1,A,1,y"),
		shardsWith(",index", "a,apart,A,1,x / b,apart,B,1,y"),
		shardsWith("", "a,1,A,1 / b,1,A,1 / 1e10,2,B,1"),
		shardsWith(",pinned,is_pinned", "a,,A,1,no,yes"),
		machinesWith(",hostname,cost", "A,100,a.example,1 / B,100,b.example,1"),
		machinesWith(",status,reserved_memory", "A,100,green,1 / B,100,up,1"),
		machinesWith(",fill_limit_disk,reserved_disk", "A,100,85,0.5 / B,1,0.85,0 / C,1000,0,50"),
	} {
		plain.with(changes).read(t, Source{})
	}
}

func TestNearMisses(t *testing.T) {
	for name, c := range map[string]struct{ near, far string }{
		"pinned":          {"is_pinned,isPinned,Pinned?,pined,pinend,pin,locked", "planned,pinned_at,pinned_by"},
		"zone":            {"zones,AZ,availability_zone,Zone Name,zoen", "none,node,zone2,time_zone"},
		"labels":          {"label,node_labels,lables", "level"},
		"requires":        {"require,required_labels", "requests"},
		"state":           {"node_state,draining,is_cordoned", "date,start,rate"},
		"max_shards":      {"max_shard,max_shards_per_node,maximum_shards", "shards,min_shards,max_heap"},
		"fill_limit_disk": {"fill_limit,disk_fill_limit,fill_limt_disk,fill_limit_disk_pct,filllimit_disk", "limit,fill_limit_heap"},
		"reserved_r1":     {"reserve_r1,reserved", "reserved_r2,reserved_by"},
	} {
		for header := range strings.SplitSeq(c.near, ",") {
			expect(t, header+" is near "+name, newHeading(header).isNearMiss(newHeading(name)), true)
		}
		for header := range strings.SplitSeq(c.far, ",") {
			expect(t, header+" is near "+name, newHeading(header).isNearMiss(newHeading(name)), false)
		}
	}
}
