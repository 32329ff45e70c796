// Package advice puts the answers of package advise into words and charts.
package advice
