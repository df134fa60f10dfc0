package emulator

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/go-json-experiment/json"
)

// StartSeaweed serves S3 from dir, to the Operator and to the given access key ids.
// It holds back writes for its first 15 seconds.
func StartSeaweed(dir string, accessKeys ...string) (*Server, error) {
	var identities []map[string]any
	for _, key := range append(accessKeys, Operator) {
		identities = append(identities, map[string]any{
			"name": key, "actions": []string{"Admin"}, "credentials": []map[string]string{{"accessKey": key, "secretKey": SecretKey}},
		})
	}
	encoded, err := json.Marshal(map[string]any{"identities": identities})
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "s3.json"), encoded, 0o600); err != nil {
		return nil, err
	}

	port := freePort()
	ports := []string{port}
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.peers=none",
		"-master.volumeSizeLimitMB=1024", "-volume.max=100", "-volume.minFreeSpace=100MiB",
		"-s3", "-s3.config=s3.json", "-s3.port=" + port, "-s3.port.iceberg=0",
		"-s3.allowedOrigins=https://none.invalid", // or a bucket without CORS rules would allow every origin
	}
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc"} {
		ports = append(ports, freePort())
		args = append(args, fmt.Sprintf("-%s=%s", flag, ports[len(ports)-1]))
	}
	seaweed, err := launch(dir, port, nil, "emulators/bin/weed", args...)
	if err != nil {
		return nil, err
	}
	kill := seaweed.Stop
	seaweed.Stop = func() { kill(); removeSockets(ports) }
	client := s3.NewFromConfig(Config(seaweed.URL, Operator))
	err = seaweed.await(func() error {
		_, err := client.ListBuckets(context.Background(), nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	return seaweed.behindProxy(fixListParts(seaweed.URL, client)), nil
}

// removeSockets clears up after SeaweedFS, which names them for its ports and takes too long to be asked to stop.
func removeSockets(ports []string) {
	for _, port := range ports {
		sockets, _ := filepath.Glob("/tmp/seaweedfs-*-" + port + ".sock") // the pattern is sound
		for _, socket := range sockets {
			_ = os.Remove(socket) // one that stays does no harm
		}
	}
}

// fixListParts makes ListParts respond as S3's does. SeaweedFS lists a part
// once for each time that it was sent, and an upload that is over as an empty one.
func fixListParts(seaweed string, client *s3.Client) http.HandlerFunc {
	proxy := Proxy(seaweed)
	proxy.ModifyResponse = func(response *http.Response) error {
		r := response.Request
		id := r.URL.Query().Get("uploadId")
		if r.Method != http.MethodGet || id == "" || response.StatusCode != http.StatusOK {
			return nil
		}
		defer response.Body.Close()
		listing, err := io.ReadAll(response.Body)
		if err != nil {
			return err
		}
		bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
		open, err := client.ListMultipartUploads(r.Context(), &s3.ListMultipartUploadsInput{Bucket: &bucket, Prefix: &key})
		if err != nil {
			return err
		}
		listing = withoutRepeats(listing)
		if !slices.ContainsFunc(open.Uploads, func(u types.MultipartUpload) bool { return *u.UploadId == id }) {
			response.StatusCode, listing = http.StatusNotFound, []byte("<Error><Code>NoSuchUpload</Code></Error>")
		}
		response.Header.Del("Content-Length")
		response.Body = io.NopCloser(bytes.NewReader(listing))
		return nil
	}
	return proxy.ServeHTTP
}

var listedPart = regexp.MustCompile(`<Part>.*?<PartNumber>(\d+)</PartNumber>.*?</Part>`)

func withoutRepeats(listing []byte) []byte {
	seen := map[string]bool{}
	return listedPart.ReplaceAllFunc(listing, func(part []byte) []byte {
		number := string(listedPart.FindSubmatch(part)[1])
		if seen[number] {
			return nil
		}
		seen[number] = true
		return part
	})
}
