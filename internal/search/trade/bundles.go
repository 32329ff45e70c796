package trade

import "math"

// bundle is an earlier bundle with one more offer.
type bundle struct {
	key    float32
	parent uint16
	place  uint16 // in the sorted table
	offer  uint8
}

// enumerate lists the empty bundle, those of one offer, of two, and so on until the table is full.
// Among bundles of one size, those of the first offers come first. A bundle's key is the sum of its
// offers' keys, and it is left out if that is above the limit.
func (t *Trader) enumerate(keys []float32, limit float32) {
	most := t.settings.Bundles // more than there are offers
	list, n := resize(t.bundles, most), 1
	list[0] = bundle{}
	for i, key := range keys {
		list[n] = bundle{key: key, offer: uint8(i)}
		n += count(key <= limit)
	}
	singles := list[1:n]
	for from, to := 1, n; from < to && n < most && !t.settings.Singles; from, to = to, n {
		for _, single := range singles {
			for parent := from; parent < to && list[parent].offer < single.offer && n < most; parent++ {
				key := list[parent].key + single.key
				list[n] = bundle{key: key, parent: uint16(parent), offer: single.offer}
				n += count(key <= limit)
			}
		}
	}
	t.bundles = list[:n]
}

// fill sorts the bundles into buckets and writes their columns.
func (t *Trader) fill(tb *table) {
	list, largest := t.bundles, math.Float32bits(1e-20)
	for i := range list { // keys are not negative, so their bits are ordered, and compare without a branch
		largest = max(largest, math.Float32bits(list[i].key))
	}
	tb.size = len(list)
	buckets := len(list)
	scale := float32(buckets-1) / math.Float32frombits(largest)
	starts := tb.starts[:buckets+1]
	clear(starts)
	for i := range list {
		bucket := uint16(list[i].key * scale)
		list[i].place = bucket
		starts[bucket]++
	}
	var sum uint16
	for b, count := range starts {
		sum += count
		starts[b] = sum
	}
	for i := len(list) - 1; i >= 0; i-- { // backwards, so that the empty bundle comes first
		start := &starts[list[i].place]
		place := *start - 1
		*start, list[i].place = place, place
	}
	links, members := resize(t.links, len(list)-1), tb.members
	for i := range links {
		b := &list[i+1]
		place, parent := b.place, list[b.parent].place
		links[i].place, links[i].parent, links[i].offer = place, parent, b.offer
		members[place] = members[parent] | 1<<(b.offer%maxOffers)
	}
	t.links, tb.scale = links, scale

	values := t.prices(&tb.side)
	accumulate(tb.columns[priceColumn:], links, &values)
	for k, a := range t.axes {
		demands := (*[maxOffers]float32)(t.demands[k*maxOffers:])
		accumulate(tb.columns[t.layout.sum[k]:], links, demands)
		if a.Transient {
			clear(values[copy(values[:], demands[:t.arrivals]):len(tb.offers)])
			accumulate(tb.columns[t.layout.freed[k]:], links, &values)
		}
	}
}

// link is a bundle by its place in the sorted table. Parents come first in a list of them.
type link struct {
	place, parent uint16
	offer         uint8
}

// accumulate sums a value of each offer over every bundle.
func accumulate(column []float32, links []link, values *[maxOffers]float32) {
	column[0] = 0
	for _, l := range links {
		column[l.place] = column[l.parent] + values[l.offer%maxOffers]
	}
}
