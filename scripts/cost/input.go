package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/go-json-experiment/json"
)

// prices is prices.json.
type prices struct {
	Date       string             `json:"date"`
	Source     string             `json:"source"`
	PerMillion map[string]float64 `json:"per_million"`
	PerGB      map[string]float64 `json:"per_gb"`
	PerGBMonth map[string]float64 `json:"per_gb_month"`
	PerMonth   map[string]float64 `json:"per_month"`
}

// usage is what one operation takes. measured.json has one for each, which a test on the rig holds true.
type usage struct {
	ReadUnits     float64 `json:"read_units"`
	WriteUnits    float64 `json:"write_units"`
	S3Puts        float64 `json:"s3_puts"`
	S3Gets        float64 `json:"s3_gets"`
	RecordBytes   float64 `json:"record_bytes"`
	BlobBytes     float64 `json:"blob_bytes"`
	LogBytes      float64 `json:"log_bytes"`
	ResponseBytes float64 `json:"response_bytes"`
}

type measured struct {
	CreateLink  usage `json:"create_link"`
	ResolveLink usage `json:"resolve_link"`
	CreatePaste usage `json:"create_paste"`
	ReadPaste   usage `json:"read_paste"`
	ExpirePaste usage `json:"expire_paste"`
	Tally       usage `json:"tally_link"`
}

// load is one entry of loads.json. All of it is assumed.
type load struct {
	Name         string  `json:"name"`
	Regions      float64 `json:"regions"`
	MonthsStored float64 `json:"months_stored"` // how long the service has run at this load
	Links        traffic `json:"links"`
	Pastes       traffic `json:"pastes"`
	// Peak is the busiest second, as a multiple of the average one.
	Peak struct {
		Writes float64 `json:"writes"`
		Reads  float64 `json:"reads"`
	} `json:"peak"`
	// Milliseconds is a function's time for one operation, which no emulator can tell.
	Milliseconds struct {
		Create     float64 `json:"create"`
		Resolve    float64 `json:"resolve"`
		View       float64 `json:"view"`
		Background float64 `json:"background"`
	} `json:"milliseconds"`
}

type traffic struct {
	CreatedADay float64 `json:"created_a_day"`
	ReadADay    float64 `json:"read_a_day"`
	CDNHitRate  float64 `json:"cdn_hit_rate"`
	ReadsATally float64 `json:"reads_a_tally"` // of one item in one of CloudFront's logs
	LifeDays    float64 `json:"life_days"`     // 0 is for ever
}

func (l load) check() error {
	if l.Regions < 1 || l.Peak.Reads < 1 || l.Peak.Writes < 1 {
		return errors.New("regions and both peaks must be at least 1")
	}
	if l.Links.LifeDays != 0 {
		return errors.New("links cannot have life_days: only links that never expire have been measured")
	}
	for _, t := range []traffic{l.Links, l.Pastes} {
		if min(t.CreatedADay, t.ReadADay, t.LifeDays, t.CDNHitRate, l.MonthsStored) < 0 || t.CDNHitRate > 1 {
			return errors.New("no figure can be negative, nor cdn_hit_rate above 1")
		}
		if t.ReadADay > 0 && t.ReadsATally < 1 {
			return errors.New("reads_a_tally must be at least 1")
		}
	}
	return nil
}

// read rejects unknown fields, since a misspelt one would count as zero.
func read(files fs.FS, name string, into any) error {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into, json.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
