package cat

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/docker/go-units"

	api "github.com/sra/sra/internal/engine/opensearch"
)

// size is what a cell allows. The engines cut a size off after one decimal, so 1.4tb is up to 1.5tb.
type size struct{ least, most int64 }

// Bounds on a disk that is given in bytes.
const (
	smallestDisk = 32 * units.MiB
	largestSize  = 10_000 * units.TiB
)

func parseBytes(cell string) (int64, error) {
	bytes, err := units.RAMInBytes(cell)
	if err != nil || bytes < 0 || bytes > largestSize {
		return 0, fmt.Errorf("%q is not a size of up to 10,000tb", cell)
	}
	return bytes, nil
}

func parseSize(cell string) (size, error) {
	bytes, err := parseBytes(cell)
	unit, _ := units.RAMInBytes("1" + strings.TrimLeft(cell, "0123456789."))
	return size{bytes, bytes + unit/10}, err
}

// measureDisks gives each node its disk, and checks that the two files tell of the same copies.
func (r *reader) measureDisks() error {
	rounded, listed, reported := false, 0, 0
	var stored, indexed, total int64
	for _, n := range r.data {
		sizes := map[string]size{}
		for _, name := range []string{"disk.total", "disk.used", "disk.avail", "disk.indices"} {
			if cell := n.row.cell(name); cell != "" {
				parsed, err := parseSize(cell)
				if err != nil {
					return n.row.errorf("%s: %v", name, err)
				}
				sizes[name], rounded = parsed, rounded || parsed.most > parsed.least
			}
		}
		var err error
		n.stats.Disk, err = estimateDisk(sizes, n.row.cell("disk.percent"), n.stats.Stored)
		if err != nil {
			return n.row.errorf("node %q %v", n.Name, err)
		}
		forecast, _ := parseBytes(n.row.cell("disk.indices.forecast"))
		n.stats.ForecastGrowth = max(0, forecast-sizes["disk.indices"].least)
		n.stats.ForecastWriteLoad, _ = strconv.ParseFloat(n.row.cell("write_load.forecast"), 64)
		count, _ := strconv.Atoi(n.row.cell("shards"))
		listed, reported = listed+n.listed, reported+count
		stored, indexed, total = stored+n.stats.Stored, indexed+sizes["disk.indices"].least, total+n.stats.Total
	}
	if stored/2 > max(total, indexed) {
		return fmt.Errorf("%s has %d bytes of shards, and %s only %d of disk; ask for both with bytes=b", r.source.Shards, stored, r.source.Allocation, total)
	}
	if listed < reported {
		r.assume("the file %s lists %d of about %d copies; the rest count as other files, and even counts may not be even in the cluster", r.source.Shards, listed, reported)
	} else if stored < indexed/500 {
		return fmt.Errorf("the sizes in %s add up to %d bytes, and those in %s to %d; ask for both with bytes=b", r.source.Shards, stored, r.source.Allocation, indexed)
	}
	if rounded {
		r.assume("the disks' sizes are rounded, by up to a tenth of their unit; bytes=b gives them exactly")
	}
	return nil
}

// estimateDisk takes the least free space that the cells allow. held, the sum of the node's copies,
// is usually more exact than the node's own rounded figures.
func estimateDisk(sizes map[string]size, percent string, held int64) (api.Disk, error) {
	total, hasTotal := sizes["disk.total"]
	used, hasUsed := sizes["disk.used"]
	free, hasFree := sizes["disk.avail"]
	switch share, err := strconv.ParseInt(percent, 10, 8); {
	case !hasTotal && (!hasUsed || !hasFree):
		return api.Disk{}, errors.New("has no disk.total; ask for _cat/allocation with that column")
	case hasUsed:
	case hasFree:
		used.most = total.most
	case err == nil:
		used.most = min(total.least, total.least/100*(share+1))
	default:
		used.most = held
	}
	disk := api.Disk{Available: max(free.least, total.least-used.most)}
	disk.Total = max(total.least, disk.Available+used.least)
	if disk.Total < smallestDisk {
		return disk, fmt.Errorf("has a disk of %d bytes; a size without a unit counts as bytes, so ask with bytes=b", disk.Total)
	}
	// Files that copies share count twice in held, so it counts only if the cells allow it.
	if disk.Available+held <= cmp.Or(total.most, free.most+used.most) {
		disk.Total = max(disk.Total, disk.Available+held)
	}
	return disk, nil
}
