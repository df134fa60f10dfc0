// Package durability has only tests. They hold the service to its promise that nothing
// acknowledged is lost, and nothing ended is kept: through crashes, failing stores,
// full disks, races and upgrades.
package durability
