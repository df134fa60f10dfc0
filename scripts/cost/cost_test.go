package main

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

// Round figures, so that the expected values can be worked out by hand.
func example(t *testing.T) (load, measured, prices) {
	t.Helper()
	var p prices
	require.NoError(t, read(os.DirFS("."), "prices.json", &p))
	for _, table := range []map[string]float64{p.PerMillion, p.PerGB, p.PerGBMonth, p.PerMonth} {
		for name := range table {
			table[name] = 1
		}
	}
	const millionAMonth = 1e6 / daysAMonth
	l := load{Regions: 2, MonthsStored: 10, Links: traffic{CreatedADay: millionAMonth, ReadADay: 10 * millionAMonth, CDNHitRate: 0.8, ReadsATally: 5}}
	l.Peak.Reads, l.Peak.Writes = 1, 1
	l.Milliseconds.Create = 1000
	return l, measured{
		CreateLink:  usage{WriteUnits: 3, RecordBytes: 1024 - recordOverheadBytes},
		ResolveLink: usage{ReadUnits: 0.5},
		Tally:       usage{WriteUnits: 2, RecordBytes: 1024 - recordOverheadBytes},
		CreatePaste: usage{BlobBytes: gb, S3Puts: 1},
		ExpirePaste: usage{WriteUnits: 1e6},
	}, p
}

func billOf(t *testing.T, l load, m measured, p prices) map[string]float64 {
	t.Helper()
	lines, err := bill(l, m, p)
	require.NoError(t, err)
	byName := map[string]float64{}
	for _, line := range lines {
		byName[line.name] = line.value
	}
	return byName
}

func TestBillOfLinks(t *testing.T) {
	l, m, p := example(t)
	got := billOf(t, l, m, p)
	for name, want := range map[string]float64{
		"WAF":                       11 + 1 + 4,
		"API Gateway":               1 + 2, // only misses get that far
		"Lambda":                    3 + 1e6,
		"Table reads":               2 * 0.5,
		"Table writes":              2 * (1*3 + 2*2),                 // in both regions, of creates and of tallies
		"Table storage and backups": 2 * 2 * 1e7 * (1 + 1) / 1048576, // a KB for each link, and one for its counts
		"S3":                        0,
	} {
		require.InDelta(t, want, got[name], 1e-6, name)
	}
}

func TestExpiredPastesCostASweepAndNoMoreStorage(t *testing.T) {
	l, m, p := example(t)
	l.Regions, l.Links, l.Pastes = 1, traffic{}, traffic{CreatedADay: 1, LifeDays: 30}
	got := billOf(t, l, m, p)
	require.InDelta(t, 30, got["S3"], 0.001)
	require.InDelta(t, daysAMonth, got["Table writes"], 0.001)
}

func TestQuotasAtThePeak(t *testing.T) {
	l, m, _ := example(t)
	l.Links.CreatedADay, l.Links.ReadADay, l.Peak.Writes, l.Milliseconds.Create = 100*secondsADay, 1000*secondsADay, 10, 1
	var needs []float64
	for _, q := range quotas(l, m) {
		needs = append(needs, q.needs)
	}
	require.InDeltaSlice(t, []float64{1000 + 1000, (1000 + 200) / 2, 60, 200 * 0.5 / 2, 1000*3 + 200*2}, needs, 1e-6)
}

func TestMisleadingInputsAreRejected(t *testing.T) {
	for _, edit := range []struct{ file, old, new, cause string }{
		{"loads.json", `"read_a_day"`, `"reads_a_day"`, "reads_a_day"},
		{"loads.json", `"cdn_hit_rate": 0.8`, `"cdn_hit_rate": 80`, "cdn_hit_rate"},
		{"loads.json", `"regions": 3`, `"regions": 0`, "regions"},
		{"loads.json", `"reads_a_tally": 10`, `"reads_a_tally": 10, "life_days": 7`, "never expire"},
		{"prices.json", `"s3_puts"`, `"s3_put"`, "no price for s3_puts"},
	} {
		files := fstest.MapFS{}
		for _, name := range []string{"prices.json", "loads.json", "measured.json"} {
			data, err := fs.ReadFile(os.DirFS("."), name)
			require.NoError(t, err)
			if name == edit.file {
				data = []byte(strings.Replace(string(data), edit.old, edit.new, 1))
			}
			files[name] = &fstest.MapFile{Data: data}
		}
		_, err := report(files)
		require.ErrorContains(t, err, edit.cause)
	}
}

func TestTheDocsHaveTodaysFigures(t *testing.T) {
	text, err := report(os.DirFS("."))
	require.NoError(t, err)
	page, err := os.ReadFile("../../docs/scale-and-cost.md")
	require.NoError(t, err)
	require.Contains(t, string(page), text, "put the output of `make cost` into the page")
}
