package datasets

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"

	"github.com/sra/sra/model"
)

// Fingerprint returns a hash of everything in p but the units, which change no plan. Checkpoints and
// results record it, so it must not change between releases: hash a new field only where it is set.
func Fingerprint(p *model.Problem) string {
	hash := sha256.New()
	w := fieldWriter{bufio.NewWriterSize(hash, 1<<16)}
	w.ints(int64(len(p.Resources)), int64(len(p.Machines)), int64(len(p.Shards)),
		int64(len(p.Groups)), int64(len(p.Indexes)), int64(len(p.Requirements)))
	for _, r := range p.Resources {
		w.text(r.Name)
		w.ints(int64(math.Float64bits(r.Weight)), int64(math.Float64bits(r.Tolerance)), int64(r.Decimals),
			bit(r.Fractional), bit(r.Transient), bit(r.BalanceOnly))
	}
	for _, m := range p.Machines {
		w.text(m.ID)
		w.texts(m.Labels)
		w.ints(int64(m.Zone), int64(m.Pool), int64(m.Count.Least), int64(m.Count.Most), int64(m.State), bit(m.Borrowed), bit(m.Unreturnable))
	}
	for _, s := range p.Shards {
		w.text(s.ID)
		w.ints(int64(s.Home), int64(s.Group), int64(s.Index), int64(s.Pool), int64(s.Requires), bit(s.Pinned))
	}
	for _, matrix := range []model.Matrix{p.Capacity, p.Reserved, p.FillLimit, p.Demand} {
		w.ints(matrix.Values...)
	}
	for _, g := range p.Groups {
		w.text(g.Name)
		w.ints(int64(g.MaxPerZone))
	}
	for _, x := range p.Indexes {
		w.text(x.Name)
		w.ints(int64(x.MaxPerMachine), int64(x.Count.Least), int64(x.Count.Most))
	}
	for _, labels := range p.Requirements {
		w.texts(labels)
	}
	w.texts(p.Zones)
	w.texts(p.Pools)
	for m := range p.Machines {
		if rate := p.Machines[m].Bandwidth; rate.PerSecond > 0 || p.Machines[m].HalfDuplex {
			w.text("bandwidth")
			w.ints(int64(m), int64(math.Float64bits(rate.PerSecond)), bit(rate.Bytes), bit(p.Machines[m].HalfDuplex))
		}
	}
	for s := range p.Shards {
		if p.Shards[s].Primary {
			w.text("primary")
			w.ints(int64(s))
		}
	}
	for m := range p.Machines {
		if host := p.Machines[m].Host; host != "" {
			w.text("host")
			w.ints(int64(m))
			w.text(host)
		}
	}
	for r := range p.Resources {
		if p.Resources[r].Failover {
			w.text("failover")
			w.ints(int64(r))
		}
		if penalty := p.Resources[r].Penalty; penalty > 0 {
			w.text("penalty")
			w.ints(int64(r), int64(math.Float64bits(penalty)))
		}
	}
	if p.PrimaryDemand.Values != nil {
		w.text("primary demand")
		w.ints(p.PrimaryDemand.Values...)
	}
	for x := range p.Indexes {
		if p.Indexes[x].BalancePrimaries {
			w.text("balance primaries")
			w.ints(int64(x))
		}
	}
	for s := range p.Shards {
		if f := p.Shards[s].Forecast; f != nil {
			w.text("forecast")
			w.ints(int64(s), int64(f.GrowsFor), int64(f.StaysFor))
			for r := range p.Resources {
				w.ints(f.ChangeOf(r))
			}
		}
	}
	_ = w.Flush()
	return hex.EncodeToString(hash.Sum(nil))
}

// fieldWriter encodes values so that no two sequences look alike. Writing to a hash cannot fail.
type fieldWriter struct{ *bufio.Writer }

func (w fieldWriter) ints(values ...int64) {
	for _, value := range values {
		_, _ = w.Write(binary.AppendVarint(w.AvailableBuffer(), value))
	}
}

func (w fieldWriter) text(text string) {
	w.ints(int64(len(text)))
	_, _ = w.WriteString(text)
}

func (w fieldWriter) texts(texts []string) {
	w.ints(int64(len(texts)))
	for _, text := range texts {
		w.text(text)
	}
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
