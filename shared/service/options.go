package service

import (
	"context"
	"time"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
)

// apply checks the options that a create and an edit share, and sets them on the item.
// It leaves out the password, which is slow to hash, and the content.
func (s *Service) apply(ctx context.Context, it *item.Item, o *item.Options, now time.Time) error {
	if err := s.applyTargets(ctx, it, o, now); err != nil {
		return err
	}
	return o.ApplyTo(it, now)
}

func (s *Service) applyTargets(ctx context.Context, it *item.Item, o *item.Options, now time.Time) (err error) {
	if o.URL.Given {
		if it.URL, err = s.checkTarget(ctx, "url", o.URL.Value, it.URL, now); err != nil {
			return err
		}
	}
	if o.FallbackURL.Value != "" {
		it.FallbackURL, err = s.checkTarget(ctx, "fallback_url", o.FallbackURL.Value, it.FallbackURL, now)
	} else if o.FallbackURL.Given {
		it.FallbackURL = ""
	}
	return err
}

// checkTarget returns what is to replace held.
func (s *Service) checkTarget(ctx context.Context, field, typed, held string, now time.Time) (string, error) {
	normalize := s.targets.Normalize
	if typed == held {
		normalize = s.targets.Readmit
	}
	url, err := normalize(typed)
	if err != nil {
		return "", fault.InField(field, "%v", err)
	}
	blocked, err := s.Blocks.HasTarget(ctx, url, now)
	if blocked {
		return "", fault.InField(field, "its domain is blocked on this service")
	}
	return url, err
}
