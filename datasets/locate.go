package datasets

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

var tableExtensions = []string{"parquet", "csv", "tsv", "csv.gz", "tsv.gz"}

// NamesTable reports whether a text is a path that exists, or has the extension of a table.
func NamesTable(path string) bool {
	_, err := os.Stat(path)
	return err == nil || slices.ContainsFunc(tableExtensions, func(extension string) bool { return strings.HasSuffix(strings.ToLower(path), "."+extension) })
}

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
		case slices.Contains(tableExtensions, extension) || extension == "" && entry.IsDir():
			readable = append(readable, entry.Name())
		case slices.Contains([]string{"xlsx", "xls", "ods", "json", "txt", "pq", "gz", "zip", "csv.zip", "csv.zst", "csv.bz2", "csv.xz", "csv.txt", "csv.csv", "parquet.gz"}, extension):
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

// refuseMisspelt reports a file in dir whose name is a misspelling of that of an absent table. A name
// such as exchangeable2.csv is no mistake, but a variant that is kept on purpose.
func refuseMisspelt(dir, name string) error {
	const mostEdits = 2
	entries, _ := os.ReadDir(dir) // findTable has reported any error
	for _, entry := range entries {
		stem, extension, _ := strings.Cut(strings.ToLower(entry.Name()), ".")
		variant := strings.ContainsFunc(stem, func(c rune) bool { return !unicode.IsLetter(c) && c != ' ' })
		if slices.Contains(tableExtensions, extension) && !variant &&
			strings.HasPrefix(stem, name[:1]) && levenshtein.ComputeDistance(stem, name) <= mostEdits {
			return &Fault{File: filepath.Join(dir, entry.Name()), Problem: "is not read; rename it to " + name + "." + extension + ", or move it out of the snapshot"}
		}
	}
	return nil
}

// isResult reports whether dir holds a result and no snapshot.
func isResult(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, AfterDir))
	plan, _ := findTable(dir, planTable.name)
	shards, _ := findTable(dir, shardTable.name)
	return err == nil && plan != "" && shards == ""
}
