package state

import "github.com/sra/sra/model"

// traffic is what a machine sends and receives in the whole plan, as amounts of the copied resource.
type traffic struct{ sent, received int64 }

// SendsElsewhere reports whether a move can add to the traffic of a third machine, that of its group's
// primary. Blocks then cannot be searched at the same time. Only a window needs traffic counted so
// exactly; otherwise a copy counts as sent by its source.
func (st *State) SendsElsewhere() bool { return st.sendsElsewhere }

func (st *State) countsTraffic() bool { return st.trafficSeconds > 0 || st.Cost.MeanPrice() > 0 }

func (st *State) sender(move model.Move) model.MachineID {
	if st.sendsElsewhere {
		return st.Cost.Network.Sender(move, st.layers[0].at)
	}
	return move.From
}

// ReceiveRoom returns how much more machine m may receive within the window. It is negative if the
// machine's traffic does not fit.
func (st *State) ReceiveRoom(m model.MachineID) int64 {
	if st.trafficSeconds == 0 {
		return model.NoLimit
	}
	n, t := st.Cost.Network, st.traffic[m]
	allowance := n.Allowance(m, st.trafficSeconds)
	if left := allowance - n.Traffic(m, t.sent, t.received); left < 0 || st.Problem.Machines[m].HalfDuplex {
		return left
	}
	return allowance - t.received
}

// waitsTooLong reports whether machine m could not fit the window if what it receives from some wave on
// had to wait for all that leaves it before. A move is in a later wave only because it must wait.
func (st *State) waitsTooLong(m model.MachineID) bool {
	n := st.Cost.Network
	if !st.Problem.Resources[n.Copied].Transient {
		return false
	}
	i := int(m)*len(st.Problem.Resources) + n.Copied
	left, later := int64(0), st.traffic[m].received
	for w := 1; w < st.Waves(); w++ {
		arriving := st.layers[w].arriving.Values[i]
		left += st.layers[w-1].load.Values[i] + arriving - st.layers[w].load.Values[i]
		later -= arriving
		if later > 0 && left+later > n.Allowance(m, st.trafficSeconds) {
			return true
		}
	}
	return false
}

func (st *State) addTraffic(move model.Move) {
	if !st.countsTraffic() {
		return
	}
	size := st.Cost.Network.Size(move.Shard)
	st.traffic[move.To].received += size
	if sender := st.sender(move); sender != model.Unassigned {
		st.traffic[sender].sent += size
	}
}

// recountTraffic replaces the traffic of one move of a shard with that of another in the same wave.
// Either is no move if its ends are equal. A sender that stays the same is not written to, since it
// may be in another block.
func (e *Edit) recountTraffic(old, next model.Move) {
	st := e.st
	if !st.countsTraffic() {
		return
	}
	size := st.Cost.Network.Size(old.Shard)
	senders := [2]model.MachineID{model.Unassigned, model.Unassigned}
	for i, move := range [...]model.Move{old, next} {
		if move.From != move.To && move.To != model.Unassigned {
			senders[i] = st.sender(move)
			st.traffic[move.To].received += int64(2*i-1) * size
		}
	}
	for i, m := range senders {
		if m != model.Unassigned && senders[0] != senders[1] {
			st.traffic[m].sent += int64(2*i-1) * size
			e.touch(m)
		}
	}
}

func (e *Edit) withinWindow() bool {
	for i := 0; e.st.trafficSeconds > 0 && i < len(e.touched); i++ {
		if m := e.touched[i].machine; e.st.ReceiveRoom(m) < 0 || e.st.waitsTooLong(m) {
			return false
		}
	}
	return true
}
