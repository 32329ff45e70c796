package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const hostileName = "a\x1b[2J\r\u009b\x7f\u202e\U000e0001é"

func TestOutputCannotCommandTheTerminal(t *testing.T) {
	var screen strings.Builder
	fmt.Fprintf(&plainWriter{to: &screen}, "%s\tnext\n", hostileName)
	if want := `a\u001b[2J\u000d\u009b\u007f\u202e\udb40\udc01é` + "\tnext\n"; screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}

func TestEscapedJSONKeepsItsMeaning(t *testing.T) {
	var screen strings.Builder
	if err := json.NewEncoder(&plainWriter{to: &screen}).Encode(hostileName); err != nil {
		t.Fatal(err)
	}
	var got string
	if err := json.Unmarshal([]byte(screen.String()), &got); err != nil || got != hostileName {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestACommandThatCannotPrintFails(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	const snapshot = " testdata/cases/only-copy"
	for _, line := range []string{"--help", "inspect" + snapshot, "bound" + snapshot, "whatif --lose machine" + snapshot} {
		command := exec.Command("sra", strings.Fields(line)...)
		var stderr strings.Builder
		command.Stdout, command.Stderr = full, &stderr
		err := command.Run()
		if command.ProcessState.ExitCode() != int(exitFailed) || !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("sra %s: %v: %s", line, err, &stderr)
		}
	}
}
