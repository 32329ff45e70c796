// Package bound proves how low the imbalance of a plan can be.
package bound
