package datasets

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"strconv"

	"github.com/sra/sra/model"
)

// ReadRoadef reads an instance of the ROADEF/EURO 2012 machine reassignment challenge. A process
// becomes a shard and a service a group; the challenge's costs, spread and dependencies are dropped.
// It adds borrowed machines, a percentage of the instance's, that copy machines spaced evenly through the
// file. Its error is an *InputError.
func ReadRoadef(modelPath, assignmentPath string, exchangeablePercent float64) (*model.Problem, error) {
	if err := checkPercent(exchangeablePercent); err != nil {
		return nil, err
	}
	var p *model.Problem
	err := scanIntegers(modelPath, func(in *integers) { p = readRoadefModel(in) })
	if err == nil {
		err = scanIntegers(assignmentPath, func(in *integers) {
			for s := range p.Shards {
				p.Shards[s].Home = model.MachineID(in.next("the machine of a process", 0, int64(len(p.Machines)-1)))
			}
		})
	}
	if err == nil {
		machines := len(p.Machines)
		borrowed := borrowedCount(machines, exchangeablePercent)
		for i := range borrowed {
			p.AddMachine(model.Machine{ID: "spare-" + strconv.Itoa(i), Borrowed: true}, p.Capacity.Row(i*machines/borrowed)...)
		}
		err = p.Validate()
	}
	if err != nil {
		return nil, inputError(err)
	}
	Sort(p)
	return p, nil
}

// readRoadefModel grows the problem only as numbers arrive, whatever counts the file declares.
func readRoadefModel(in *integers) *model.Problem {
	var resources []model.Resource
	for r := range in.next("the number of resources", 1, MaxResources) {
		transient := in.next("a transient flag", 0, 1) == 1
		resources = append(resources, model.Resource{Name: fmt.Sprint("r", r), Weight: 1, Transient: transient})
		in.skip("a load weight", 1)
	}
	p := model.NewProblem(resources...)
	machines := in.next("the number of machines", 1, MaxMachines)
	for m := int64(0); m < machines && in.err == nil; m++ {
		in.skip("a neighbourhood and a location", 2)
		p.AddMachine(model.Machine{ID: fmt.Sprint("m", m)}, in.amounts("a capacity", len(resources))...)
		in.skip("a safety capacity or a move cost", int64(len(resources))+machines)
	}
	services := in.next("the number of services", 0, MaxShards)
	for g := int64(0); g < services && in.err == nil; g++ {
		p.AddGroup(model.Group{Name: fmt.Sprint("service-", g)})
		in.skip("a spread", 1)
		in.skip("a dependency", in.next("a number of dependencies", 0, model.MaxTotal))
	}
	processes := in.next("the number of processes", 0, MaxShards)
	for s := int64(0); s < processes && in.err == nil; s++ {
		group := model.GroupID(1 + in.next("the service of a process", 0, services-1))
		p.AddShard(model.Shard{ID: fmt.Sprint("p", s), Group: group}, in.amounts("a demand", len(resources))...)
		in.skip("a move cost", 1)
	}
	in.skip("a balance term", 4*in.next("the number of balance terms", 0, MaxResources*MaxResources))
	in.skip("a weight of moves", 3)
	return p
}

// integers reads whitespace-separated integers. After the first fault it gives only zeros.
type integers struct {
	words *bufio.Scanner
	count int
	err   error
}

// scanIntegers requires that read takes every number of a file.
func scanIntegers(path string, read func(*integers)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	in := &integers{words: bufio.NewScanner(file)}
	in.words.Split(bufio.ScanWords)
	read(in)
	if in.err == nil && in.words.Scan() {
		in.err = fmt.Errorf("goes on after the %d numbers that the model calls for", in.count)
	}
	if err := cmp.Or(in.words.Err(), in.err); err != nil {
		return &Fault{File: path, Problem: err.Error() + "; give a whole model, then its own assignment"}
	}
	return nil
}

func (in *integers) next(what string, least, most int64) int64 {
	if in.err != nil {
		return 0
	}
	if !in.words.Scan() {
		in.err = fmt.Errorf("ends after %d numbers, where %s should follow", in.count, what)
		return 0
	}
	in.count++
	value, err := strconv.ParseInt(string(in.words.Bytes()), 10, 64)
	if err != nil || value < least || value > most {
		in.err = fmt.Errorf("number %d is %.40q, but should be %s, from %d to %d", in.count, in.words.Text(), what, least, most)
		return 0
	}
	return value
}

func (in *integers) skip(what string, count int64) {
	for ; count > 0 && in.err == nil; count-- {
		in.next(what, 0, model.MaxTotal)
	}
}

func (in *integers) amounts(what string, count int) []int64 {
	amounts := make([]int64, count)
	for r := range amounts {
		amounts[r] = in.next(what, 0, model.MaxTotal)
	}
	return amounts
}
