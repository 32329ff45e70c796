package planner

import "runtime/debug"

// Version names this build: the module's version, which Go derives from the tag or the commit.
func Version() string {
	if info, known := debug.ReadBuildInfo(); known && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
