// Package drivertest holds the scenarios that every driver must pass under package execute. An
// engine's test wraps its fake as a [Cluster] and calls [Run]; it can write scenarios of its own
// with a [Scene].
package drivertest
