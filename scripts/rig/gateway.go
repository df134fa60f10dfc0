package rig

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-lambda-go/events"
)

// API Gateway's limits.
const (
	maxHeadBytes = 10_240
	maxBodyBytes = 10 << 20
)

// gateway is an HTTP API with payload format 1.0, and alters requests as that does.
type gateway struct {
	routes    []gatewayRoute // most specific first
	unmatched *function
}

type gatewayRoute struct {
	pattern  *regexp.Regexp // of the method, a space and the path
	rank     string
	function *function
}

func (g *gateway) configure(r *Rig) error {
	type integration struct {
		PayloadFormatVersion string
		URI                  string `json:"IntegrationUri"`
	}
	targets := map[string]*function{}
	err := each(r.template, "AWS::ApiGatewayV2::Integration", func(id string, p integration) error {
		if targets[id] = r.functionIn(p.URI); targets[id] == nil || p.PayloadFormatVersion != "1.0" {
			return errors.New("the rig serves only functions, with payload format 1.0")
		}
		return nil
	})
	if err != nil {
		return err
	}
	err = each(r.template, "AWS::ApiGatewayV2::Route", func(_ string, p struct{ RouteKey, Target string }) error {
		if p.RouteKey == "$default" {
			g.unmatched = targets[lastPart(p.Target)]
		} else {
			g.routes = append(g.routes, newGatewayRoute(p.RouteKey, targets[lastPart(p.Target)]))
		}
		return nil
	})
	slices.SortFunc(g.routes, func(a, b gatewayRoute) int { return cmp.Compare(a.rank, b.rank) })
	return err
}

// newGatewayRoute ranks a literal segment before a variable, and that before a greedy one.
func newGatewayRoute(key string, f *function) gatewayRoute {
	var rank strings.Builder
	segments := strings.Split(key, "/")
	for i, segment := range segments {
		kind, pattern := "0", regexp.QuoteMeta(segment)
		if strings.HasSuffix(segment, "+}") {
			kind, pattern = "2", ".+"
		} else if strings.HasPrefix(segment, "{") {
			kind, pattern = "1", "[^/]+"
		}
		rank.WriteString(kind)
		segments[i] = pattern
	}
	return gatewayRoute{regexp.MustCompile("(?s)^" + strings.Join(segments, "/") + "$"), rank.String(), f}
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, _, _ := strings.Cut(asText(r.URL.Path), "?") // decoded, and then cut
	if path == "/ping" || path == "/sping" {
		_, _ = io.WriteString(w, "Healthy Connection") // a failure shows in the client
		return
	}
	f := g.unmatched
	if i := slices.IndexFunc(g.routes, func(route gatewayRoute) bool { return route.pattern.MatchString(r.Method + " " + path) }); i >= 0 {
		f = g.routes[i].function
	}
	event, status := newEvent(r, path)
	if f == nil {
		status = http.StatusNotFound
	}
	if status != 0 {
		writeGatewayError(w, status)
		return
	}

	var response events.APIGatewayProxyResponse
	err := f.invoke(r.Context(), event, &response)
	body := []byte(response.Body)
	if err == nil && response.IsBase64Encoded {
		body, err = base64.StdEncoding.DecodeString(response.Body)
	}
	switch {
	case errors.Is(err, errEventTooLarge):
		writeGatewayError(w, http.StatusRequestEntityTooLarge)
	case err != nil || response.StatusCode == 0:
		w.Header().Set("X-Rig-Error", fmt.Sprintf("%q", err))
		writeGatewayError(w, http.StatusInternalServerError)
	default:
		maps.Copy(w.Header(), response.MultiValueHeaders)
		for name, value := range response.Headers {
			w.Header().Add(name, value)
		}
		if r.Method != http.MethodHead {
			w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		}
		w.WriteHeader(response.StatusCode)
		_, _ = w.Write(body) // a failure shows in the client
	}
}

func writeGatewayError(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"message":%q}`, http.StatusText(status)) // a failure shows in the client
}

func asText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

var textual = regexp.MustCompile(`^(text/|application/(json|xml|javascript))`)

// newEvent returns the status of the gateway's error, or 0.
func newEvent(r *http.Request, path string) (event events.APIGatewayProxyRequest, errorStatus int) {
	event = events.APIGatewayProxyRequest{
		HTTPMethod: r.Method, Path: path,
		MultiValueHeaders: map[string][]string{}, MultiValueQueryStringParameters: map[string][]string{},
	}
	event.RequestContext.RequestID, event.RequestContext.Stage = rand.Text(), "$default"
	event.RequestContext.Identity.SourceIP, _, _ = net.SplitHostPort(r.RemoteAddr)

	headBytes := len(r.Method) + len(r.URL.RequestURI())
	for name, values := range r.Header {
		for _, value := range values {
			headBytes += len(name) + len(value)
			event.MultiValueHeaders[name] = append(event.MultiValueHeaders[name], asText(value))
		}
	}
	for name, values := range r.URL.Query() {
		for _, value := range values {
			event.MultiValueQueryStringParameters[asText(name)] = append(event.MultiValueQueryStringParameters[asText(name)], asText(value))
		}
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	switch {
	case err != nil:
		return event, http.StatusBadRequest
	case headBytes > maxHeadBytes:
		return event, http.StatusRequestHeaderFieldsTooLarge
	case len(body) > maxBodyBytes:
		return event, http.StatusRequestEntityTooLarge
	case textual.MatchString(r.Header.Get("Content-Type")):
		event.Body = asText(string(body))
	case len(body) > 0:
		event.Body, event.IsBase64Encoded = base64.StdEncoding.EncodeToString(body), true
	}
	return event, 0
}
