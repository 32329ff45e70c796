package series

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/model"
)

const (
	gib       = 1 << 30
	hot, warm = 0, 1
)

var today = time.Date(2026, time.March, 31, 0, 0, 0, 0, time.UTC)

// cluster has one machine in each tier, and one copy of each index.
type cluster struct {
	*model.Problem
	indexes []Index
	notes   importing.Notes
}

func newCluster() *cluster {
	p := model.NewProblem(model.Resource{Name: "disk", Weight: 1, Transient: true})
	p.Pools = []string{"hot", "warm"}
	p.AddMachine(model.Machine{Pool: hot}, 10_000*gib)
	p.AddMachine(model.Machine{Pool: warm}, 10_000*gib)
	return &cluster{Problem: p}
}

func (c *cluster) add(name string, pool model.PoolID, size int64) *Index {
	s := c.AddShard(model.Shard{ID: name, Home: model.MachineID(pool), Pool: pool}, size)
	c.indexes = append(c.indexes, Index{Name: name, Copies: []model.ShardID{s}})
	return &c.indexes[s]
}

// addSeries adds an index for each age, in periods. The three newest are hot, and that of age 0 is a quarter written.
func (c *cluster) addSeries(name func(age int) string, oldest, newest int) {
	for age := oldest; age >= newest; age-- {
		size, pool := int64(40*gib), model.PoolID(warm)
		if age == 0 {
			size /= 4
		}
		if age < 3 {
			pool = hot
		}
		c.add(name(age), pool, size)
	}
}

func daily(layout string) func(int) string {
	return func(age int) string { return today.AddDate(0, 0, -age).Format(layout) }
}

func numbered(format string, newest int) func(int) string {
	return func(age int) string { return fmt.Sprintf(format, newest-age) }
}

func (c *cluster) forecast(now time.Time) { Forecast(c.Problem, c.indexes, now, &c.notes) }

// want compares a forecast in words, such as "+30 GiB in 18h, stays 66h".
func (c *cluster) want(t *testing.T, name, want string) {
	t.Helper()
	for _, shard := range c.Shards {
		if shard.ID != name {
			continue
		}
		var words []string
		if f := shard.Forecast; f != nil && f.GrowsFor > 0 {
			words = append(words, fmt.Sprintf("%+.0f GiB in %.3gh", float64(f.ChangeOf(importing.Disk))/gib, f.GrowsFor.Hours()))
		}
		if f := shard.Forecast; f != nil && f.StaysFor > 0 {
			words = append(words, fmt.Sprintf("stays %.4gh", f.StaysFor.Hours()))
		}
		if got := strings.Join(words, ", "); got != want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
		return
	}
	t.Fatalf("there is no index %s", name)
}

func TestEveryWayToNameADayGivesOneForecast(t *testing.T) {
	backing := func(age int) string { return daily(".ds-logs-2006.01.02")(age) + numbered("-%06d", 40)(age) }
	routed := func(age int) string { return "logs__TRA__" + daily(time.DateOnly)(age) }
	mounted := func(age int) string { return strings.Repeat("partial-", min(1, age/5)) + backing(age) }
	for _, name := range []func(int) string{
		daily("logs-2006.01.02"), daily("logs_20060102"), daily("2006-01-02-logs"), routed, daily("logs-2006.01.02-eu"),
		numbered("logs-%06d", 40), numbered("logs_%d", 40), backing, mounted,
	} {
		c := newCluster()
		c.addSeries(name, 6, 0)
		c.forecast(time.Time{})
		c.want(t, name(0), "+30 GiB in 18h, stays 66h")
		c.want(t, name(2), "stays 18h")
		c.want(t, name(3), "stays 90h")
		c.want(t, name(6), "stays 18h")
		if writes := c.Demand.Row(6)[c.ResourceNamed("writes")]; writes != 40*gib || c.DemandAt(6, 1, model.Day) != 0 {
			t.Errorf("%s writes %d bytes a day, want 40 GiB until it rolls over", name(0), writes)
		}
	}
}

func TestPeriodComesFromTheNames(t *testing.T) {
	for want, name := range map[string]func(int) string{
		"+30 GiB in 0.75h, stays 2.75h": func(age int) string { return today.Add(time.Duration(-age) * time.Hour).Format("logs-2006.01.02.15") },
		"+30 GiB in 126h, stays 462h":   numbered("logs-2026-w%02d", 13),
		"+30 GiB in 540h, stays 1956h":  func(age int) string { return today.AddDate(0, -age, -30).Format("logs-2006.01") },
	} {
		c := newCluster()
		c.addSeries(name, 6, 0)
		c.forecast(time.Time{})
		c.want(t, name(0), want)
	}
}

func TestWhatIsNoRunningRetentionIsLeftAsItIs(t *testing.T) {
	logs, other := daily("logs-2006.01.02"), daily("other-2006.01.02")
	tenant, rolled := numbered("tenant-%d", 107), numbered("logs-%06d", 7)
	for _, test := range []struct {
		name  string
		build func(*cluster)
		stays string
	}{
		{"an archive of an odd length", func(c *cluster) { c.addSeries(logs, 37, 0) }, logs(37)},
		{"an archive with its first index", func(c *cluster) { c.addSeries(rolled, 6, 0) }, rolled(6)},
		{"a young series", func(c *cluster) { c.addSeries(logs, 5, 0); c.addSeries(other, 13, 0) }, logs(5)},
		{"a stopped series", func(c *cluster) { c.addSeries(logs, 13, 4); c.addSeries(other, 13, 0) }, logs(13)},
		{"an index before a gap", func(c *cluster) { c.addSeries(logs, 20, 15); c.addSeries(logs, 6, 0) }, logs(20)},
		{"an index after a gap", func(c *cluster) { c.addSeries(logs, 20, 15); c.addSeries(logs, 6, 0) }, logs(6)},
		{"a backfill", func(c *cluster) { c.add(logs(7), hot, gib); c.addSeries(logs, 6, 0) }, logs(7)},
		{"an index after a backfill", func(c *cluster) { c.add(logs(7), hot, gib); c.addSeries(logs, 6, 0) }, logs(6)},
		{"an event from the future", func(c *cluster) { c.addSeries(logs, 6, 0); c.add(logs(-400), hot, 1000) }, logs(-400)},
		{"tenants", func(c *cluster) { c.addSeries(tenant, 7, 1) }, tenant(7)},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := newCluster()
			test.build(c)
			c.forecast(time.Time{})
			c.want(t, test.stays, "")
		})
	}
}

func TestOnlyAClockTellsAFullDayFromAStoppedCluster(t *testing.T) {
	logs := daily("logs-2006.01.02")
	for now, want := range map[time.Time][2]string{
		{}:                        {"stays 24h", ""},
		today.Add(18 * time.Hour): {"stays 12h", "+10 GiB in 6h, stays 156h"},
		today.AddDate(0, 0, 3):    {"", ""},
	} {
		c := newCluster()
		for age := range 7 {
			c.add(logs(age), hot, 40*gib)
		}
		c.forecast(now)
		c.want(t, logs(6), want[0])
		c.want(t, logs(0), want[1])
	}
}

func TestTheClustersFactsReplaceTheGuesses(t *testing.T) {
	c, now := newCluster(), today.Add(6*time.Hour)
	*c.add("first", hot, 40*gib) = Index{Name: "first", Copies: []model.ShardID{0}, Stream: "logs", Sealed: true, Created: today.Add(-model.Day)}
	second := c.add("second", hot, 10*gib)
	second.Stream, second.Created, second.Policy = "logs", today, &Policy{Stay: 2 * model.Day}
	c.add("expires", warm, gib).Policy = &Policy{Since: today, Stay: 10 * time.Hour}
	c.add("stuck", warm, gib).Policy = &Policy{Since: today.AddDate(0, 0, -9), Stay: model.Day}
	c.add(".ds-new-2026.03.31-000001", hot, 25*gib).ShardSize = 50 * gib
	c.forecast(now)
	c.want(t, "second", "+30 GiB in 18h, stays 66h")
	c.want(t, "expires", "stays 4h")
	c.want(t, "stuck", "")
	c.want(t, ".ds-new-2026.03.31-000001", "+25 GiB in 12h")
}
