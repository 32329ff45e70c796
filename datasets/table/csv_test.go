package table

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

func TestCSVAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("id\tzone\tn\r\n007\t\t1\r\nb\té\t2\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"plain":           "id,zone,n\n007,,1\nb,é,2",
		"excel":           "\ufeff\"id\";zone;n\r\n007;;1\r\nb;é;2\r\n;;\r\n",
		"separator line":  "sep=|\nid|zone|n\n007||1\nb|é|2\n",
		"titles":          "A \"big\" export, May\n\nid,zone,n,,\n007,,1,,\n\nb,é,2\n",
		"padding":         "id, zone, n\n 007 , , 1\nb, \"é\", 2\n",
		"macintosh":       "id,zone,n\r007,,1\rb,é,2\r",
		"null and guard":  "id,zone,n\n\"=\"\"007\"\"\",NULL,1\nb,é,2\n",
		"joined files":    "id,zone,n\n007,\\N,1\nid,zone,n\nb,é,2\n",
		"data frame":      ",id,zone,n\n0,007,,1\n1,b,é,2\n",
		"utf-16 and tabs": utf16,
	} {
		t.Run(name, func(t *testing.T) {
			table, err := readBytes(t, "t.csv", []byte(file))
			expectCells(t, table, err, cells{"id": {"007", "b"}, "zone": {"", "é"}, "n": {"1", "2"}})
		})
	}
}

func TestCSVFaults(t *testing.T) {
	for want, file := range map[string]string{
		"is empty":                            "\n\n",
		"not UTF-8":                           "id\ncaf\xe9\n",
		"zero bytes":                          "i\x00d\x00\n\x00",
		"row 4: has 3 fields":                 "Title\nid,n\na,1\nb,1,5\n",
		"row 3: has only 1 of 2 fields":       "id,n\na,1\nb",
		"row 2: has only 2 of 3 fields":       "id,zone,n\na,1\nb,z,2\n",
		"row 2: extraneous or missing":        "id,n\n\"a,1\nb,2\n",
		"row 2: starts a row of over 1 MiB":   "id,n\n\"" + strings.Repeat("a,1\n", 1<<19),
		"row 2, column id: holds 70000 bytes": "id\n" + strings.Repeat("a", 70000),
		`"id" and "id" both mean`:             "id,id\n",
		"the limit for this table is 10000":   "id\n" + strings.Repeat("a\n", 10001),
	} {
		_, err := readBytes(t, "t.csv", []byte(file))
		expectError(t, err, want)
	}
}

func TestGzippedCSV(t *testing.T) {
	var file bytes.Buffer
	packer := gzip.NewWriter(&file)
	if _, err := packer.Write([]byte("id;n\na;1\n")); errors.Join(err, packer.Close()) != nil {
		t.Fatal(err)
	}
	table, err := readBytes(t, "t.CSV.GZ", file.Bytes())
	expectCells(t, table, err, cells{"id": {"a"}, "n": {"1"}})
	for size := range file.Len() {
		_, err = readBytes(t, "t.csv.gz", file.Bytes()[:size])
		expectError(t, err, "cut short")
	}
}

func TestListForms(t *testing.T) {
	for _, text := range []string{"a,b", " a , b,", `["a","b"]`, "['a', 'b']", "['a' 'b']", "[a, b]", "{a,b}"} {
		var column Column
		if err := add(&column, text); err != nil {
			t.Fatal(err)
		}
		if got, err := column.List(0); !slices.Equal(got, []string{"a", "b"}) {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func FuzzCSVIsSafeAndReadsBack(f *testing.F) {
	for _, text := range []string{"=1+1", "+1", "-1+2", "-5", "@SUM(A1)", "\t=1", " a ", "'=1", "''", "'a", "NULL", "007", `="a"`, "a,\"b\"\nc", "id"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || len(text) > 1000 {
			return
		}
		var file bytes.Buffer
		if err := Encode(&file, CSV, 1, []Output{
			{Name: "id", Text: func(int) string { return text }}, {Name: "n", Int: func(int) int64 { return 1 }},
		}); err != nil {
			expectError(t, err, "write Parquet")
			return
		}
		records, err := csv.NewReader(bytes.NewReader(file.Bytes())).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		cell := strings.TrimSpace(records[1][0])
		if _, err := strconv.ParseFloat(cell, 64); errors.Is(err, strconv.ErrSyntax) && strings.IndexAny(cell, "=+-@") == 0 {
			t.Errorf("a spreadsheet would run %q", cell)
		}
		table := newTable()
		err = table.decodeCSV(&file)
		expectCells(t, table, err, cells{"id": {text}, "n": {"1"}})
	})
}

func FuzzReadCSV(f *testing.F) {
	f.Add("Title\nid;n\n\"a\";1.234,5\nb\n;;\n")
	f.Add("id,n\r1,2\r")
	f.Fuzz(func(t *testing.T, file string) {
		table := newTable()
		if table.decodeCSV(strings.NewReader(file)) != nil {
			return
		}
		for name, column := range table.Columns {
			if column.Len() != table.Rows || len(table.parts[0].lines) != table.Rows {
				t.Fatalf("%s has %d of %d rows", name, column.Len(), table.Rows)
			}
		}
	})
}

// The open quote in the first row would end the reading, so only a count beforehand can find the rows.
func TestLargeTableIsCountedBeforeItIsRead(t *testing.T) {
	dir := t.TempDir()
	part := "id\n\"" + strings.Repeat(strings.Repeat("x", 3000)+"\n", 6000)
	writeFile(t, filepath.Join(dir, "1.csv"), []byte(part))
	writeFile(t, filepath.Join(dir, "2.csv"), []byte(part))
	_, err := Read(dir, wanted)
	expectError(t, err, "has at least 12000 rows; the limit for this table is 10000")
}
