package emulator

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// What the emulators take for an account.
const (
	Region    = "us-east-1"
	Account   = "123456789012"
	Operator  = "operator" // an access key id that may do anything
	SecretKey = "emulated" // of every access key id
)

// Config returns the settings of a client that calls endpoint with the given access key id.
func Config(endpoint, accessKey string) aws.Config {
	return aws.Config{Region: Region, BaseEndpoint: &endpoint, Credentials: credentials.NewStaticCredentialsProvider(accessKey, SecretKey, "")}
}

// Proxy passes requests to a loopback server with their Host, which signatures cover, unchanged.
func Proxy(server string) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			target, _ := url.Parse(server) // it is a Server's URL
			r.Out.URL.Scheme, r.Out.URL.Host = target.Scheme, target.Host
		},
		Transport: &http.Transport{DisableCompression: true},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
}

// StartFunction runs a bootstrap file under AWS's Runtime Interface Emulator, which takes one
// invocation at a time, as a POST to the server's URL. The function starts at the first.
func StartFunction(dir, bootstrap string, env []string) (*Server, error) {
	port := freePort()
	function, err := launch(dir, port, env, "bin/aws-lambda-rie",
		"--runtime-interface-emulator-address", loopback(port), "--runtime-api-address", loopback(freePort()), bootstrap)
	if err != nil {
		return nil, err
	}
	function.URL += "/2015-03-31/functions/function/invocations"
	return function, nil
}

// behindProxy returns the server as it is seen through a handler that corrects its responses.
func (s *Server) behindProxy(handler http.HandlerFunc) *Server {
	front := httptest.NewServer(handler)
	return &Server{URL: front.URL, log: s.log, Stop: func() { s.Stop(); front.Close() }}
}
