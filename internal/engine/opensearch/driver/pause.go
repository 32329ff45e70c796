package driver

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/sra/sra/internal/engine/opensearch"
)

// Pause stops the balancer, and records in the same update how to start it again.
func (d *Driver) Pause(ctx context.Context) error {
	reserved, err := d.client.Reserved(ctx)
	if err != nil {
		return err
	}
	settings, err := d.settings(ctx)
	if err != nil {
		return err
	}
	change, err := settings.Pause(d.owner, reserved)
	if err != nil {
		return err
	}
	paused := settings.With(change)
	undo, err := paused.Resume()
	if err != nil {
		return err
	}
	d.undo = &undo // before the update, which may take effect although its reply is lost
	return d.update(ctx, settings, change)
}

// ownPause returns nil once a run elsewhere has taken the pause over. That one will end it.
func (d *Driver) ownPause(settings *opensearch.Settings) (*opensearch.Pause, error) {
	pause, err := settings.Paused()
	if pause == nil || pause.Owner != d.owner {
		return nil, err
	}
	return pause, nil
}

// Resume restores the settings. If it cannot, its error holds the request that does.
func (d *Driver) Resume(ctx context.Context) error {
	if d.undo == nil {
		return nil
	}
	if err := d.resume(ctx); err != nil {
		body, _ := json.Marshal(d.undo) // it holds only strings
		return fmt.Errorf("the balancer may still be paused: %w\nRun `sra apply --abort` with the URL of a node that answers, or send:\n"+
			"  PUT /_cluster/settings %s", err, body)
	}
	d.undo = nil
	return nil
}

func (d *Driver) resume(ctx context.Context) error {
	// A manager that has not recovered its state shows no pause, although it has one.
	if _, err := d.client.Routing(ctx); err != nil {
		return err
	}
	settings, err := d.settings(ctx)
	if err != nil {
		return err
	}
	pause, err := d.ownPause(&settings)
	if pause == nil {
		return err
	}
	change, err := settings.Resume()
	if err != nil {
		return err
	}
	d.undo = &change
	if len(pause.Lifted) == 0 {
		return d.update(ctx, settings, change)
	}
	if d.cluster == nil {
		d.cluster, err = d.client.Read(ctx)
		if err != nil {
			return err
		}
	}
	placement, err := d.Poll(ctx)
	if err != nil {
		return err
	}
	d.cluster.Settings.PutBack(change, pause.Lifted, placement.Holds)
	return d.updateExclusions(ctx, change)
}
