package table

import (
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// hiveNull stands for a null in the name of a partition's folder.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// maxDepth bounds the folders of a table, and so ends a loop of symbolic links.
const maxDepth = 16

// partFile is one file of a table, with the values that its path gives to all its rows.
type partFile struct {
	path      string
	size      int64
	partition map[string]string
}

func appendParts(files []partFile, at partFile, depth int) ([]partFile, error) {
	info, err := os.Stat(at.path)
	switch {
	case err != nil:
		return nil, err
	case depth > 0 && !info.IsDir() && info.Size() == 0 && !hasExtension(at.path, ".parquet"):
		return files, nil // Spark writes nothing, not even a header, for a CSV part without rows
	case !info.IsDir():
		at.size = info.Size()
		return append(files, at), nil
	case depth == maxDepth:
		return nil, errors.New("has folders nested too deeply; is there a loop of links?")
	}
	entries, err := os.ReadDir(at.path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case name == "_delta_log" || name == ".hoodie":
			return nil, errors.New("is a versioned table, whose files include deleted rows; export its current version as plain Parquet")
		case name == "_temporary":
			return nil, errors.New("holds _temporary, so the job that writes it has not finished; wait for it, or export again")
		case name[0] == '.' || name[0] == '_' && !strings.Contains(name, "="):
			continue
		}
		child := partFile{path: filepath.Join(at.path, name), partition: at.partition}
		if key, value, found := strings.Cut(name, "="); found && !entry.Type().IsRegular() {
			child.partition = withPartition(at.partition, key, value)
		}
		files, err = appendParts(files, child, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func withPartition(outer map[string]string, key, value string) map[string]string {
	if value == hiveNull {
		value = ""
	} else if decoded, err := url.PathUnescape(value); err == nil {
		value = decoded
	}
	partition := map[string]string{key: value}
	maps.Copy(partition, outer)
	return partition
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}
