package cat

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/engine/opensearch/importer"
)

const (
	shardsText = `index   shard prirep state      docs store ip       node
logs    0     p      RELOCATING  100   2kb 10.0.0.1 a -> 10.0.0.3 Xq3_id c 2
logs    0     r      STARTED     100   1kb 10.0.0.2 b
.hidden 0     p      STARTED               10.0.0.3 c 2
.hidden 0     r      STARTED       7   227 10.0.0.1 a
wide    11    p      STARTED       0 1.5mb 10.0.0.2 b
wide    11    r      UNASSIGNED
`
	allocationText = `shards disk.indices disk.used disk.avail disk.total disk.percent host     ip       node
     2        2.2kb      10gb       90gb      100gb           10 10.0.0.1 10.0.0.1 a
     2        1.5mb      10gb       90gb      100gb           10 10.0.0.2 10.0.0.2 b
     2         227b      10gb       90gb      100gb           10 10.0.0.3 10.0.0.3 c 2
     1                                                                             UNASSIGNED
`
	copiesRead = ".hidden/0 p c 2> 227; .hidden/0 r a> 227; logs/0 p a>c 2 2048; logs/0 r b> 1024; wide/11 p b> 1572864; wide/11 r > 1572864"
)

// read takes the texts of shards, allocation, nodes and attributes, of which the last two may be left out.
func read(t testing.TB, texts ...string) (*api.Cluster, string, error) {
	t.Helper()
	paths, dir := make([]string, 4), t.TempDir()
	for i, text := range texts {
		if text != "" {
			paths[i] = filepath.Join(dir, []string{"shards", "allocation", "nodes", "attributes"}[i])
			if err := os.WriteFile(paths[i], []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	cluster, err := Read(Source{Shards: paths[0], Allocation: paths[1], Nodes: paths[2], Attributes: paths[3]})
	if err != nil {
		return nil, "", err
	}
	return cluster, strings.Join(cluster.Assumptions, "\n"), nil
}

func mustRead(t *testing.T, texts ...string) (*api.Cluster, string) {
	t.Helper()
	cluster, notes, err := read(t, texts...)
	if err != nil {
		t.Fatal(err)
	}
	return cluster, notes
}

func describe(c *api.Cluster) string {
	var copies []string
	for shard, all := range c.Routing.Shards {
		for _, held := range all {
			role := map[bool]string{true: "p", false: "r"}[held.Primary]
			copies = append(copies, fmt.Sprintf("%s %s %s>%s %d", shard, role, held.Node, held.Target, all.Size(&held)))
		}
	}
	slices.Sort(copies)
	return strings.Join(copies, "; ")
}

func withoutHeader(text string) string { return text[strings.Index(text, "\n")+1:] }

// separated sets the cells of an aligned text apart.
func separated(text, separator string) (result string) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	l := shardsSchema(nil).newLayout("", splitWords(nil, lines[0]), true)
	for _, line := range lines {
		cells := make([]string, len(l.columns))
		l.byPosition(splitWords(nil, line), cells)
		result += strings.Join(cells, separator) + "\n"
	}
	return result
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	collapse := func(text string) string { return regexp.MustCompile(` +`).ReplaceAllString(text, " ") }
	for name, change := range map[string]func(string) string{
		"as printed":       func(text string) string { return text },
		"without a header": withoutHeader,
		"spaces collapsed": collapse,
		"both":             func(text string) string { return collapse(withoutHeader(text)) },
		"tabs":             func(text string) string { return regexp.MustCompile(`  +`).ReplaceAllString(text, "\t") },
		"from Windows":     func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"with the request": func(text string) string { return "```\n$ curl localhost:9200/_cat/x\n" + withoutHeader(text) + "```\n" },
		"between prompts":  func(text string) string { return "[ops@n1 ~]# \n" + withoutHeader(text) + "ops@n1:~$ exit\nPS C:\\>\n" },
		"in a console, between other replies": func(text string) string {
			name := map[bool]string{true: "shards", false: "allocation"}[strings.HasPrefix(text, "index")]
			return "# GET _cat/health 200 OK\n1 x green\n\n# GET _cat/" + name + "?v 200 OK\n" + text + "\n# GET _cat/nodes 200 OK\n10.0.0.1 d * a\n"
		},
		"from a spreadsheet": func(text string) string { return "Shards;;\n" + separated(text, ";") + ";;;\n" },
		"as CSV with quotes": func(text string) string {
			return regexp.MustCompile(`[^,\n]+`).ReplaceAllString(separated(text, ","), `"$0"`)
		},
		"as a Markdown table": func(text string) string {
			text = regexp.MustCompile(`(?m)^.+$`).ReplaceAllString(separated(text, " | "), "| $0 |")
			return strings.Replace(text, "\n", "\n|---|--:|\n", 1)
		},
		"in colour": func(text string) string {
			return regexp.MustCompile(`(?m)^.+$`).ReplaceAllString(text, "\x1b[32m$0\x1b[0m")
		},
		"with carriage returns": func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"under a title":         func(text string) string { return "Our shards, node by node:\n\n" + text },
		"the header is last":    func(text string) string { return withoutHeader(text) + text[:strings.Index(text, "\n")] },
		"the header is in capitals": func(text string) string {
			return strings.ToUpper(text[:strings.Index(text, "\n")+1]) + withoutHeader(text)
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := mustRead(t, change(shardsText), change(allocationText))
			if got := describe(c); got != copiesRead || len(c.Nodes) != 3 || c.Stats["c 2"].Disk != (api.Disk{Total: 100 << 30, Available: 90 << 30}) {
				t.Errorf("got %s, and %+v", got, c.Stats)
			}
		})
	}
}

func TestAnyChoiceOfColumns(t *testing.T) {
	const want = "i/0 p c 2> 5; i/0 r > 5"
	for name, shards := range map[string]string{
		"aliases, and unknown columns that are blank": "ud   n   sto sc i s p\n     c 2   5  3 i 0 p\nx: y            i 0 r\n",
		"the same, not aligned":                       "i s p ud n sto\ni 0 p c 2 5\ni 0 r\n",
		"dataset, and no header":                      "i 0 p STARTED 1 5b 9gb 10.0.0.3 c 2\ni 0 r UNASSIGNED\n",
		"a few, and no header":                        "i 0 p 5b c 2\ni 0 r\n",
		"the node first, and no header":               "c 2 i 0 p STARTED 5b\ni 0 r UNASSIGNED\n",
		"a reason, and no header":                     "i 0 p STARTED c 2 5b\ni 0 r UNASSIGNED NODE_LEFT\n",
		"JSON":                                        `[{"index":"i","shard":0,"prirep":"p","sto":"5","node":"c 2","x":"y"},{"index":"i","shard":"0","prirep":"r","sto":null,"node":null}]`,
	} {
		if c, _, err := read(t, shards, allocationText); err != nil || describe(c) != want {
			t.Errorf("%s: got %v, %v", name, c, err)
		}
	}
	for name, allocation := range map[string]string{
		"Elasticsearch 8, no header": "2 0 0.0 5 5 10737418240 96636764160 107374182400 10 es.example 10.0.0.3 c 2 himrst\n1 UNASSIGNED\n",
		"used and free":              "node du da\nc 2 10gb 90gb\n",
		"total and percent":          "node disk.total disk.percent\nc 2 100gb 9\n",
		"JSON":                       `[{"node":"c 2","disk.total":"100gb","disk.avail":"90gb"},{"shards":"1","disk.total":null,"node":"UNASSIGNED"}]`,
	} {
		c, _, err := read(t, "i 0 p 5b c 2\n", allocation)
		if err != nil || len(c.Nodes) != 1 || c.Stats["c 2"].Disk != (api.Disk{Total: 100 << 30, Available: 90 << 30}) {
			t.Errorf("%s: got %+v, %v", name, c, err)
		}
	}
}

// 1.7tb stands for up to 1.8tb. Here the copies and the free space show that it is 1.75.
func TestRoundedDiskIsAtLeastItsCopiesAndFreeSpace(t *testing.T) {
	c, notes := mustRead(t, "i 0 p 1000gb a\ni 1 p 592gb a\n", "node du da dt\na 1.5tb 200gb 1.7tb\n")
	if got := c.Stats["a"].Disk; got != (api.Disk{Total: 1792 << 30, Available: 200 << 30}) || !strings.Contains(notes, "rounded") {
		t.Errorf("got %+v and %q", got, notes)
	}
}

func TestBadFilesAreRefusedWithTheirCause(t *testing.T) {
	for _, test := range []struct{ shards, allocation, want string }{
		{allocationText, shardsText, "allocation"},
		{shardsText + "wide 12 p STARTED 0 1kb 10.0.0.9 z\n", allocationText, `line 8: the node "z" is not in`},
		{shardsText + "wide 12 p STARTED 0 1", allocationText, "line 8: the copy of wide/12 is STARTED, but lacks a node"},
		{shardsText + "...\n", allocationText, `line 8: "..." does not fit`},
		{shardsText + shardsText, allocationText, "line 9: this copy of logs/0 is listed twice"},
		{shardsText, allocationText + allocationText, `"a" is blank or is listed twice`},
		{"index shard node\ni 0 a\n", allocationText, "nothing in a column store"},
		{"i 0 p STARTED 100 a\n", allocationText, "nothing in a column store"}, // documents or bytes?
		{"i 0 p 99999999pb a\n", allocationText, "is not a size"},
		{"i 0 p 5b a\n", "node disk.total\na 1740\n", "bytes=b"},
		{"index shard store node\ni 0 41 a\n", "node di dt\na 41gb 100gb\n", "bytes=b"},
		{"i 0 p 5b a\n", "node disk.used\na 1gb\n", "has no disk.total"},
		{`{"error":"forbidden"}`, allocationText, "is not a list of rows"},
		{`[{"index":"i","shard":0,"store":5,"node":"a"}`, allocationText, "cut short"},
		{"index,shard,store,node\ni,0,1.07E+11,a\n", allocationText, `line 2: store is "1.07E+11"`},
		{"index,shard,store,node\ni,0,5,a\nTotal,0,5,\n", allocationText, "line 3: the copy of Total/0 is sized, but lacks a node"},
		{"\n", allocationText, "has no rows"},
	} {
		if _, _, err := read(t, test.shards, test.allocation); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

// Nearly empty disks of one size show the same figures. Only a true address makes them one disk.
func TestMaskedAddressIsNoHost(t *testing.T) {
	for address, want := range map[string]int64{"x.x.x.x": 100 << 30, "10.0.0.1": 50 << 30} {
		c, _ := mustRead(t, strings.ReplaceAll("i 0 p 1gb IP a\ni 0 r 1gb IP b\n", "IP", address), "node du dt\na 6gb 100gb\nb 6gb 100gb\n")
		imported, err := importer.Import(c, importing.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := imported.Problem.Capacity.Row(0)[importing.Disk]; got != want {
			t.Errorf("at %s a node has %d bytes, want %d", address, got, want)
		}
	}
}

// tiered has indexes on a1 and a2, others on b1 and b2, and an empty b3.
func tiered(indexes int) (shards, allocation string) {
	for i := range indexes {
		shards += fmt.Sprintf("new%d 0 p 1gb a1\nnew%[1]d 0 r 1gb a2\nold%[1]d 0 p 1gb b1\nold%[1]d 0 r 1gb b2\n", i)
	}
	return shards, "node dt\na1 1tb\na2 1tb\nb1 1tb\nb2 1tb\nb3 1tb\n"
}

func TestTiers(t *testing.T) {
	few, allocation := tiered(2)
	many, _ := tiered(12)
	for _, test := range []struct{ name, shards, nodes, attributes, want string }{
		{"nothing tells", few, "", "", "a1 a2 b1 b2 b3"},
		{"roles", few, "name r\na1 him\na2 hi\nb1 w\nb2 w\nb3 rw\nmanager m\n", "", "b1 b2 b3"},
		{"OpenSearch's roles", few, "10.0.0.1 1 2 3 dir data,ingest - a1\n" + "10.0.0.1 dr data - a2\n10.0.0.1 d data - b1\n10.0.0.1 d data * b2\n10.0.0.1 s search - b3\n", "", "a1 a2 b1 b2"},
		{"an attribute", few, "", "b1 h 10.0.0.1 box_type warm\nb2 h 10.0.0.1 box_type warm\nb3 h 10.0.0.1 box_type cold\n", "b1 b2"},
		{"one tier by its attribute", many, "", "a1 h 10.0.0.1 tier x\na2 h 10.0.0.1 tier x\nb1 h 10.0.0.1 tier x\nb2 h 10.0.0.1 tier x\nb3 h 10.0.0.1 tier x\n", "a1 a2 b1 b2 b3"},
		{"the role data", few, "name r\na1 w\na2 w\nb1 d\nb2 d\nb3 hs\n", "", "b1 b2 b3"},
		{"the placement", many, "", "", "b1 b2 b3"},
		{"with an index in transit", many + "moving 0 p 1gb a1\nmoving 0 r 1gb b1\n", "", "", "b1 b2 b3"},
	} {
		c, _ := mustRead(t, test.shards, allocation, test.nodes, test.attributes)
		var allowed []string
		for _, node := range c.Nodes {
			if c.IndexFilter(c.Indexes["old0"]).Allows(node) {
				allowed = append(allowed, node.Name)
			}
		}
		if got := strings.Join(allowed, " "); got != test.want {
			t.Errorf("%s: an old index may be on %s, want %s", test.name, got, test.want)
		}
	}
}

func TestZonesAndBalancerAreInferredFromThePlacement(t *testing.T) {
	shards, allocation := tiered(2)
	for zones, want := range map[string]string{"xyxyx": "zone", "xxyyx": ""} {
		attributes := "node attr value\n"
		for i, name := range []string{"a1", "a2", "b1", "b2", "b3"} {
			attributes += name + " zone " + zones[i:i+1] + "\n"
		}
		if c, notes := mustRead(t, shards, allocation, "", attributes); c.Settings.Defaults[api.AllocationPrefix+"awareness.attributes"] != want {
			t.Errorf("with zones %s: got %v and %q", zones, c.Settings, notes)
		}
	}
	for more, want := range map[string]bool{"x 0 p 1gb a1\n": true, "x 0 p 1gb a1\nx 1 p 1gb a1\n": false} {
		c, _ := mustRead(t, shards+more, allocation)
		if on, _ := c.BalancerOn(); on != want {
			t.Errorf("with %q the balancer is on: %v", more, on)
		}
	}
}

// The small disk is full, so it has fewer copies and less weight than the balancer would like.
func TestBalancerThatWeighsBytesIsOnBesideAFullDisk(t *testing.T) {
	var shards strings.Builder
	for i := range 50 {
		fmt.Fprintf(&shards, "i %d p 10gb %c\n", i, "aabbc"[i%5])
	}
	c, notes := mustRead(t, shards.String(), "node di dif du dt\na 200gb 200gb 200gb 1tb\nb 200gb 200gb 200gb 1tb\nc 100gb 100gb 100gb 120gb\n")
	if on, _ := c.BalancerOn(); !on || c.Settings.InForce().Weights() != api.DefaultWeights() {
		t.Errorf("got %v and %q", c.Settings, notes)
	}
}

// BenchmarkImport reads and imports 90,000 copies on 90 nodes.
func BenchmarkImport(b *testing.B) {
	const nodes, copies = 90, 90_000
	var shards, allocation strings.Builder
	shards.WriteString("index                shard prirep state   store  ip        node\n")
	for i := range copies {
		index := fmt.Sprintf("logs%03d-2026.03.%02d", i/300, i/10%30+1)
		fmt.Fprintf(&shards, "%-20s %-5d %-6c STARTED %-6s %-9s n%d\n", index, i/2%5, "pr"[i%2], fmt.Sprint(1+i/2%37, ".5gb"), fmt.Sprint("10.0.0.", i%nodes), i%nodes)
	}
	for n := range nodes {
		fmt.Fprintf(&allocation, "1000 19tb 20tb 20tb 40tb 50 10.0.0.%d 10.0.0.%[1]d n%[1]d\n", n)
	}
	for b.Loop() {
		cluster, _, err := read(b, shards.String(), allocation.String())
		if err == nil {
			_, err = importer.Import(cluster, importing.Options{})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
