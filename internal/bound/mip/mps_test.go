package mip_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/bound"
	"github.com/sra/sra/internal/bound/mip"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// highs solves the integer program, or its linear relaxation, and returns +Inf if it has no solution.
func highs(t *testing.T, p *model.Problem, rules model.Rules, relax bool) float64 {
	t.Helper()
	if _, err := exec.LookPath("highs"); err != nil {
		t.Skip("highs is not on the PATH")
	}
	var program bytes.Buffer
	if err := mip.Write(t.Context(), &program, p, rules); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	options := "mip_rel_gap = 0\nthreads = 1\nsolve_relaxation = " + strconv.FormatBool(relax) + "\n"
	for file, text := range map[string]string{"program.mps": program.String(), "options": options} {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), "highs", "--options_file", "options", "--solution_file", "solution", "program.mps")
	command.Dir = dir
	log, err := command.CombinedOutput()
	solution, _ := os.ReadFile(filepath.Join(dir, "solution")) // its absence shows below
	if bytes.HasPrefix(solution, []byte("Model status\nInfeasible")) {
		return math.Inf(1)
	}
	found := regexp.MustCompile(`(?s)^Model status\nOptimal.*?\nObjective (\S+)`).FindSubmatch(solution)
	if err != nil || found == nil || bytes.Contains(log, []byte("ignored")) {
		t.Fatalf("highs: %v\n%s", err, log)
	}
	optimum, err := strconv.ParseFloat(string(found[1]), 64)
	if err != nil {
		t.Fatal(err)
	}
	return optimum
}

func TestProgramHasTheOptimumOfAnExhaustiveSearch(t *testing.T) {
	solvable, unsolvable := 0, 0
	for seed := range uint64(100) {
		p, rules := testcluster.Case(seed, testcluster.Tiny, 1, testcluster.All)
		want := math.Inf(1)
		if optimum := testcluster.Exhaustive(p, rules); optimum != nil && optimum.Severity.None() {
			want = optimum.Imbalance
			solvable++
		} else {
			unsolvable++
		}
		if got := highs(t, p, rules, false); got != want && !(math.Abs(got-want) < 1e-4) {
			t.Errorf("seed %d: the program's optimum is %v, the search's %v", seed, got, want)
		}
	}
	if solvable < 30 || unsolvable < 10 {
		t.Errorf("%d solvable and %d unsolvable cases are too few", solvable, unsolvable)
	}
}

func TestBoundPassesTheLinearRelaxation(t *testing.T) {
	for _, name := range []string{"c6", "c8"} {
		for _, noExchange := range []bool{false, true} {
			p, err := datasets.Generate(datasets.Recipe{Name: name, Machines: 20, ExchangeablePercent: 5, Seed: 1})
			if err != nil {
				t.Fatal(err)
			}
			rules := model.DefaultOptions().Rules
			rules.Waves, rules.NoExchange = 1, noExchange
			got, relaxed := bound.Compute(t.Context(), p, rules, bound.Budget{Effort: 1}).Value, highs(t, p, rules, true)
			if relaxed <= 0 || got < 0.95*relaxed {
				t.Errorf("%s, no exchange %v: the bound is %v, the relaxation %v", name, noExchange, got, relaxed)
			}
		}
	}
}

func TestProgramKeepsIDsOutOfItsNames(t *testing.T) {
	p, rules := testcluster.Parse("A{30,20} B{10} X[borrowed]{}"), model.DefaultOptions().Rules
	write := func() (comments, rest []string) {
		var program strings.Builder
		if err := mip.Write(t.Context(), &program, p, rules); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(program.String()) {
			if strings.HasPrefix(line, "*") {
				comments = append(comments, line)
			} else {
				rest = append(rest, line)
			}
		}
		return comments, rest
	}
	_, plain := write()
	p.Machines[0].ID, p.Shards[0].ID, p.Resources[0].Name = "a b\nENDATA", strings.Repeat("é", 500), "\r*"
	comments, odd := write()
	if strings.Join(odd, "") != strings.Join(plain, "") {
		t.Errorf("the ids changed the program:\n%s", odd)
	}
	for _, line := range comments {
		if !regexp.MustCompile(`^[ -~]{1,255}\n$`).MatchString(line) {
			t.Errorf("the comment %q is not a short line of ASCII", line)
		}
	}
}

func TestProgramRefusals(t *testing.T) {
	rules := model.DefaultOptions().Rules
	large := testcluster.Random(1, testcluster.Size{Leaves: 1000, Shards: 5001, Resources: 2}, 0)
	if err := mip.Write(t.Context(), io.Discard, large, rules); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("past the limit: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := mip.Write(ctx, io.Discard, testcluster.Parse("A{1} B{}"), rules); !errors.Is(err, context.Canceled) {
		t.Errorf("interrupted: %v", err)
	}
}
