// Command sra plans shard rebalances.
package main

import (
	"os"

	"github.com/spf13/cobra"
)

func main() {
	if err := newRootCommand().Execute(); err != nil {
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	return &cobra.Command{Use: "sra", Short: "Plan shard rebalances that are safe at every step"}
}
