package datasets

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// findTable returns the path of a table in dir, or "" if there is none. A file that was surely
// meant as the table but cannot be read is an error, or an optional table would go unseen.
func findTable(dir, name string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", &Fault{Problem: err.Error()}
	}
	var readable, others []string
	for _, entry := range entries {
		stem, extension, _ := strings.Cut(strings.ToLower(entry.Name()), ".")
		switch {
		case stem != name:
		case slices.Contains([]string{"parquet", "csv", "tsv"}, extension) || extension == "" && entry.IsDir():
			readable = append(readable, entry.Name())
		case slices.Contains([]string{"xlsx", "xls", "ods", "json", "txt", "pq", "csv.gz", "csv.txt", "csv.csv", "parquet.gz"}, extension):
			others = append(others, entry.Name())
		}
	}
	switch {
	case len(readable) == 1:
		return filepath.Join(dir, readable[0]), nil
	case len(readable) > 1:
		return "", &Fault{File: dir, Problem: "holds both " + strings.Join(readable, " and ") + "; keep only the current one"}
	case len(others) > 0:
		return "", &Fault{File: filepath.Join(dir, others[0]), Problem: "is not read; save it as " + name + ".csv or " + name + ".parquet"}
	}
	return "", nil
}
