package datasets

import "github.com/sra/sra/datasets/table"

// ReadPlanMachines lists the machines that the result in dir was planned for, those that its
// AfterDir lacks included. Its error is an *InputError.
func ReadPlanMachines(dir string) ([]string, error) {
	utilization := schema{name: "utilization", texts: []string{"machine_id"}, maxRows: 2 * MaxMachines}
	path, err := findTable(dir, utilization.name)
	if err != nil || path == "" {
		return nil, InputErrorf("%s has no utilization table; name a folder that sra solve wrote", dir)
	}
	var faults faults
	t, err := table.Read(path, table.Options{Column: utilization.column, MaxRows: utilization.maxRows})
	if err != nil {
		return nil, inputError(err)
	}
	ids := (&inputTable{Table: t, schema: &utilization, faults: &faults}).ids("machine_id")
	return ids, faults.err()
}
