// Package bundle looks for the prices that give a Lagrangian relaxation its best bound, by a proximal
// bundle method. [Master] holds the prices, and [Rounds] paces it.
//
// It only proposes prices. Each relaxation proves its bound from scratch, so a fault here can make a
// bound weak, but never wrong.
package bundle
