// Package services puts snip's rules on a function's table and buckets.
package services

import (
	"snip/shared/host/lambda"
	"snip/shared/host/lambda/deployment"
	"snip/shared/service"
	"snip/shared/storage/blob"
	"snip/shared/storage/blob/s3"
)

// New returns the service of a function that touches bytes.
func New(h *lambda.Host) *service.Service {
	regions := h.Stores(func(r deployment.Region) blob.Store { return s3.New(h.AWS(r), r.Bucket, h.CallTimeout) })
	return service.New(service.Config{Settings: h.Settings, Regions: regions, Tuning: h.Tuning()})
}
