package datasets

import (
	"reflect"
	"slices"
	"testing"

	"github.com/sra/sra/model"
)

// A field that the fingerprint misses would let a checkpoint resume on another problem. The tests
// that write a snapshot and read it back compare fingerprints, so they would miss it too.
func TestFingerprintCoversEveryField(t *testing.T) {
	// LighterIn follows from an index's count range and the hosts, which are both hashed.
	changeNoPlan := []string{"Resource.Unit", "Machine.HighWatermark", "Resource.Slice", "Machine.LighterIn"}
	p := model.NewProblem(model.Resource{Name: "disk"})
	p.AddMachine(model.Machine{ID: "A", Bandwidth: model.Rate{PerSecond: 1}}, 10)
	p.AddShard(model.Shard{ID: "s", Forecast: &model.Forecast{}}, 1)
	before := Fingerprint(p)

	var vary func(name string, field reflect.Value)
	vary = func(name string, field reflect.Value) {
		old := reflect.ValueOf(field.Interface())
		switch {
		case field.Kind() == reflect.Struct:
			for i := range field.NumField() {
				vary(name+"."+field.Type().Field(i).Name, field.Field(i))
			}
			return
		case field.Kind() == reflect.Pointer && !field.IsNil():
			vary(name, field.Elem())
			return
		case field.Kind() == reflect.Pointer:
			field.Set(reflect.New(field.Type().Elem()))
		case field.Type() == reflect.TypeFor[[]int64]():
			field.Set(reflect.ValueOf([]int64{1}))
		case field.Kind() == reflect.Slice:
			field.Set(reflect.MakeSlice(field.Type(), field.Len()+1, field.Len()+1))
		case field.Kind() == reflect.String:
			field.SetString(field.String() + "x")
		case field.Kind() == reflect.Bool:
			field.SetBool(!field.Bool())
		case field.CanInt():
			field.SetInt(field.Int() + 1)
		case field.CanUint():
			field.SetUint(field.Uint() + 1)
		default:
			field.SetFloat(field.Float() + 1)
		}
		if hashed, wanted := Fingerprint(p) != before, !slices.Contains(changeNoPlan, name); hashed != wanted {
			t.Errorf("%s: in the fingerprint is %v, want %v", name, hashed, wanted)
		}
		field.Set(old)
	}
	for _, row := range []any{&p.Resources[0], &p.Machines[0], &p.Shards[0], &p.Groups[0], &p.Indexes[0]} {
		value := reflect.ValueOf(row).Elem()
		vary(value.Type().Name(), value)
	}
}
