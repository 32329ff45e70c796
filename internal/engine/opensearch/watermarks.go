package opensearch

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-units"
)

const (
	watermarkPrefix = AllocationPrefix + "disk.watermark."
	headroomSuffix  = ".max_headroom"
)

var watermarkLevels = []string{"low", "high", "flood_stage"}

// Watermark is a limit on disk use, set as a share of the disk or as free bytes.
type Watermark struct {
	share    float64 // that must stay free
	least    int64   // free bytes
	headroom int64   // caps the free bytes that the share asks for
}

// Limit returns the bytes that may be in use on a disk of that size.
func (w Watermark) Limit(total int64) int64 {
	free := min(int64(math.Ceil(w.share*float64(total))), w.headroom)
	return max(0, total-max(free, w.least))
}

// Watermarks returns the use above which a node takes no further copy, and the one above which the
// cluster moves copies off it.
func (s *Settings) Watermarks() (low, high Watermark, err error) {
	settings := s.InForce()
	if settings[AllocationPrefix+"disk.threshold_enabled"] == "false" {
		return low, high, nil
	}
	low, err = s.watermark(settings, "low", "85%")
	if err == nil {
		high, err = s.watermark(settings, "high", "90%")
	}
	return low, high, err
}

func (s *Settings) watermark(settings Flat, level, usual string) (Watermark, error) {
	key := watermarkPrefix + level
	text := strings.TrimSpace(cmp.Or(settings[key], usual))
	w := Watermark{headroom: math.MaxInt64}
	number, percent := strings.CutSuffix(text, "%")
	used, err := strconv.ParseFloat(number, 64)
	if percent {
		used /= 100
	}
	if err == nil && used >= 0 && used <= 1 {
		w.share = 1 - used
	} else {
		w.least, err = units.RAMInBytes(text)
	}
	if err != nil || w.least < 0 {
		return w, fmt.Errorf("%s is %q, which is neither a share nor a size", key, text)
	}
	// Elasticsearch drops its default headroom once any watermark is set.
	key += headroomSuffix
	tuned := slices.ContainsFunc(watermarkLevels, func(level string) bool { return s.isSet(watermarkPrefix + level) })
	if headroom, err := units.RAMInBytes(settings[key]); err == nil && headroom >= 0 && (s.isSet(key) || !tuned) {
		w.headroom = headroom
	}
	return w, nil
}

func (s *Settings) isSet(key string) bool { return s.Transient[key] != "" || s.Persistent[key] != "" }
