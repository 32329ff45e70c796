package page

import "testing"

func TestDuration(t *testing.T) {
	for seconds, want := range map[float64]string{
		0: "0 s", 0.254: "0.25 s", 9.99: "10 s", 59.6: "1 min", 61: "1 min 1 s", 3599.7: "1 h", 20_510: "5 h 42 min", 14_390: "4 h", 200_000: "2 days 8 h",
	} {
		if got := Duration(seconds); got != want {
			t.Errorf("%v s is written %q, want %q", seconds, got, want)
		}
	}
}
