// Package sra plans a rebalance with borrowed machines: it chooses which machines to return, and
// moves shards in waves so that every step is safe.
//
// The problem is that of Duan, Li, Marbach, Wang and Liu. The search is our own:
//
//   - It anneals trades between two machines. Moves are dear at first, so that scarce headroom goes to
//     those that gain most. Where they keep a price, it relocates the few shards that can pay it. Where
//     they are free, it trades whole bundles.
//   - A first plan, or short trials, show which machines are stuck. Those are emptied onto the borrowed
//     machines and returned in their place, and the choice is revised as the search cools.
//   - Ejection chains over all waves reach what no trade can: a move that only makes room, or a stop
//     on a machine that goes back.
package sra
