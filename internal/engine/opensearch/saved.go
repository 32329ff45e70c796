package opensearch

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSavedReply bounds a file, which a small archive could otherwise blow up without end.
const maxSavedReply = 1 << 30

// fileNames says what a set of replies calls each of them.
type fileNames struct{ root, nodes, settings, state, stats string }

var (
	savedNames = fileNames{RootFile, NodesFile, SettingsFile, StateFile, StatsFile}
	// bundleNames are those of Elastic's diagnostics bundles, which have the sizes in indexStatsFile.
	bundleNames = fileNames{"version.json", "nodes.json", "cluster_settings_defaults.json", "cluster_state.json", "nodes_stats.json"}
)

const indexStatsFile = "indices_stats.json"

func (r Replies) names() fileNames {
	if r[bundleNames.state] != nil {
		return bundleNames
	}
	return savedNames
}

// Save writes the replies into the folder dir.
func (r Replies) Save(dir string) error {
	for name, body := range r {
		if err := os.WriteFile(filepath.Join(dir, name), body, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Load reads the cluster from saved replies, or from a diagnostics bundle.
func Load(source string) (*Cluster, error) {
	replies, err := LoadReplies(source)
	if err != nil {
		return nil, err
	}
	return replies.Parse()
}

// LoadReplies reads the replies that Save wrote, or a diagnostics bundle, from a folder or a zip file.
func LoadReplies(source string) (Replies, error) {
	files := os.DirFS(source)
	if info, err := os.Stat(source); err != nil {
		return nil, err
	} else if !info.IsDir() {
		archive, err := zip.OpenReader(source)
		if err != nil {
			return nil, fmt.Errorf("%s is neither a folder nor a zip file (%w); unpack it, and name the folder", source, err)
		}
		defer archive.Close()
		files = archive
	}
	dir, names, err := findReplies(files)
	if err != nil {
		return nil, fmt.Errorf("%s %w", source, err)
	}
	replies := Replies{}
	var faults []error
	// The required ones are in the order of Requests.
	for i, name := range []string{names.root, names.nodes, names.settings, names.state, names.stats, EarlierFile, indexStatsFile, PoliciesFile} {
		text, err := readReply(files, path.Join(dir, name))
		switch {
		case err == nil:
			replies[name] = text
		case !errors.Is(err, fs.ErrNotExist):
			faults = append(faults, fmt.Errorf("%s: %s: %w", source, name, err))
		case i < len(Requests()):
			faults = append(faults, fmt.Errorf("%s lacks %s, the reply to GET %s", source, name, Requests()[i].Path))
		}
	}
	return replies, errors.Join(faults...)
}

// findReplies looks a few folders deep, as an archive usually wraps its files in one or more.
func findReplies(files fs.FS) (dir string, names fileNames, err error) {
	for _, depth := range []string{".", "*", "*/*", "*/*/*", "*/*/*/*"} {
		for _, names := range []fileNames{savedNames, bundleNames} {
			switch found, _ := fs.Glob(files, path.Join(depth, names.state)); { // the patterns are valid
			case len(found) == 1:
				return path.Dir(found[0]), names, nil
			case len(found) > 1:
				return "", names, fmt.Errorf("holds the replies of several clusters or times (%s); name the folder of one", strings.Join(found, ", "))
			}
		}
	}
	if _, err := fs.Stat(files, bundleNames.root); err == nil {
		return ".", bundleNames, nil
	}
	return ".", savedNames, nil
}

func readReply(files fs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// An archive's reader fails if a file is longer than it says.
	if info, err := file.Stat(); err == nil && info.Size() > maxSavedReply {
		return nil, errors.New("it is larger than the limit of 1 GiB")
	}
	return io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
}
