package table

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// maxDecimalScale is that of a 256-bit decimal, the widest in use.
const maxDecimalScale = 76

// renderer appends the text of a value that is not null.
type renderer func(text []byte, value *parquet.Value) []byte

func (f *parquetFile) isNullType(leaf *parquet.Column) bool {
	_, isNull := f.leaves[leaf.Index()].LogicalType.Value.(*format.NullType)
	return isNull
}

// renderer chooses by the logical type first, because the physical one would pass a decimal for
// its digits, and a time for an amount.
func (f *parquetFile) renderer(leaf *parquet.Column, column *Column) (renderer, error) {
	logical := f.leaves[leaf.Index()].LogicalType.Value
	if converted := leaf.Type().LogicalType(); logical == nil && converted != nil {
		logical = converted.Value
	}
	switch logical := logical.(type) {
	case nil, *format.StringType, *format.EnumType, *format.JsonType:
	case *format.IntType:
		if !logical.IsSigned {
			return renderUnsigned, nil
		}
	case *format.DecimalType:
		if logical.Scale < 0 || logical.Scale > maxDecimalScale {
			return nil, damaged(fmt.Sprint("a decimal has the scale ", logical.Scale))
		}
		return renderDecimal(int(logical.Scale)), nil
	case *format.UUIDType:
		return func(text []byte, v *parquet.Value) []byte { return append(text, uuid.UUID(v.ByteArray()).String()...) }, nil
	case *format.DateType:
		return func(text []byte, v *parquet.Value) []byte {
			return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).AppendFormat(text, time.DateOnly)
		}, nil
	default:
		return nil, fmt.Errorf("has the type %v; export it as text, integers or doubles", logical)
	}
	switch leaf.Type().Kind() {
	case parquet.Boolean:
		return func(text []byte, v *parquet.Value) []byte { return strconv.AppendBool(text, v.Boolean()) }, nil
	case parquet.Int32, parquet.Int64:
		return func(text []byte, v *parquet.Value) []byte { return strconv.AppendInt(text, signed(v), 10) }, nil
	case parquet.Float:
		column.exactBelow = 1 << 24
		return func(text []byte, v *parquet.Value) []byte { return appendFloat(text, float64(v.Float()), 32) }, nil
	case parquet.Double:
		column.exactBelow = 1 << 53
		return func(text []byte, v *parquet.Value) []byte { return appendFloat(text, v.Double(), 64) }, nil
	case parquet.ByteArray, parquet.FixedLenByteArray:
		return func(text []byte, v *parquet.Value) []byte { return append(text, v.ByteArray()...) }, nil
	default:
		return nil, fmt.Errorf("has the type %v; export it as text, integers or doubles", leaf.Type())
	}
}

func signed(v *parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func renderUnsigned(text []byte, v *parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(text, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(text, v.Uint64(), 10)
}

// appendFloat appends the shortest decimal that gives the float, so a float32 0.1 stays 0.1, and a
// whole number as an integer column would show it.
func appendFloat(text []byte, value float64, bits int) []byte {
	switch size := math.Abs(value); {
	case bits == 64 && size < math.MaxInt64 && value == math.Trunc(value):
		return strconv.AppendInt(text, int64(value), 10)
	case size != 0 && (size < 1e-6 || size > 1e21):
		return strconv.AppendFloat(text, value, 'g', -1, bits)
	}
	return strconv.AppendFloat(text, value, 'f', -1, bits)
}

// renderDecimal leaves out the zeros that end a fraction, so that a whole number can be an id.
func renderDecimal(scale int) renderer {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(text []byte, v *parquet.Value) []byte {
		digits := new(big.Int)
		if kind := v.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
			digits.SetInt64(signed(v))
		} else {
			encoded := v.ByteArray()
			digits.SetBytes(encoded)
			if len(encoded) > 0 && encoded[0] >= 0x80 { // negative, in two's complement
				digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(encoded))))
			}
		}
		return append(text, strings.TrimSuffix(strings.TrimRight(new(big.Rat).SetFrac(digits, unit).FloatString(scale+1), "0"), ".")...)
	}
}
