package visits

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBotsAreRecognized(t *testing.T) {
	for agent, bot := range map[string]bool{
		"": true,
		"Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)":  true,
		"Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)":                true,
		"Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5":           true,
		"facebookexternalhit/1.1 (+http://www.facebook.com/externalhit_uatext.php)": true,
		"Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)":         true,
		"TelegramBot (like TwitterBot)":                                             true,
		"WhatsApp/2.23.20.0":                                                        true,
		"curl/8.5.0":                                                                false,
		"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0":    false,
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1": false,
	} {
		assert.Equal(t, bot, Visitor{UserAgent: agent}.dimensions(time.Now()).Bot, agent)
	}
}

func TestOnlyTheDayHostAndCountryAreKept(t *testing.T) {
	late := time.Date(2030, time.January, 1, 23, 0, 0, 0, time.FixedZone("", -5*60*60))
	v := Visitor{UserAgent: "curl/8", Referrer: "https://News.example:8443/private/path?q=1", Country: "de"}
	assert.Equal(t, dimensions{Day: "2030-01-02", Referrer: "news.example", Country: "DE"}, v.dimensions(late))
	assert.Equal(t, dimensions{Day: "2030-01-02"}, Visitor{UserAgent: "curl/8", Referrer: "::", Country: "<b>"}.dimensions(late))
}

func TestAReferrerIsNeverLongerThanAHost(t *testing.T) {
	for letter, want := range map[string]int{"a": 252, "\xff": 0, "Ⱥ": 0} { // the last grows by a byte in lower case
		v := Visitor{UserAgent: "curl/8", Referrer: "http://" + strings.Repeat(letter, 252/len(letter))}
		assert.Len(t, v.dimensions(time.Now()).Referrer, want, letter)
	}
}

func TestCountsStayBounded(t *testing.T) {
	var c Counts
	for i := range 2000 {
		c.add(dimensions{Day: time.Unix(int64(i)*86400, 0).UTC().Format(time.DateOnly), Referrer: strconv.Itoa(i)}, 1)
	}
	assert.EqualValues(t, 2000, c.Total)
	assert.Len(t, c.Days, maxDays)
	assert.NotContains(t, c.Days, "1970-01-01")
	assert.EqualValues(t, 2000-maxReferrers, c.Referrers[OtherReferrers])
}
