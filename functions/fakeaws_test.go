package functions_test

import (
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"snip/shared/storage/kv/dynamo/attr"
)

// fakeAWS is a table and buckets in memory, with as much of DynamoDB and S3 as the sample events need.
// It checks no condition and ignores a query's limit. A failed write of a response shows in the client.
type fakeAWS struct {
	mu      sync.Mutex
	items   map[string]tableItem
	objects map[string][]byte // by /bucket/key
}

type tableItem map[string]map[string]string

func (item tableItem) key() string {
	return item[attr.Partition]["S"] + "\x00" + item[attr.Sort]["S"]
}

type write struct{ Item, Key tableItem }

func (f *fakeAWS) putObject(path string, content []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.objects[path] = content
}

func (f *fakeAWS) hasObject(path string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.objects[path] != nil
}

func (f *fakeAWS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, operation, found := strings.Cut(r.Header.Get("X-Amz-Target"), "."); found {
		f.serveDynamoDB(w, r, operation)
	} else {
		f.serveS3(w, r)
	}
}

func (f *fakeAWS) serveS3(w http.ResponseWriter, r *http.Request) {
	switch content, found := f.objects[r.URL.Path]; {
	case r.URL.Query().Has("uploads"): // serves to begin an upload, and as an empty list of them
		_, _ = io.WriteString(w, "<Result><UploadId>upload</UploadId></Result>")
	case r.Method == http.MethodDelete:
		delete(f.objects, r.URL.Path)
		w.WriteHeader(http.StatusNoContent)
	case r.Method == http.MethodGet && found:
		_, _ = w.Write(content)
	default:
		http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
	}
}

func (f *fakeAWS) serveDynamoDB(w http.ResponseWriter, r *http.Request, operation string) {
	var request struct {
		write
		TransactItems             []struct{ Put, Delete write }
		RequestItems              map[string]struct{ Keys []tableItem }
		ExpressionAttributeValues tableItem
		ScanIndexForward          bool
	}
	if err := json.UnmarshalRead(r.Body, &request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var response struct {
		Item      tableItem              `json:",omitempty"`
		Items     []tableItem            `json:",omitempty"`
		Responses map[string][]tableItem `json:",omitempty"`
	}
	switch operation {
	case "GetItem":
		response.Item = f.items[request.Key.key()]
	case "BatchGetItem":
		for table, batch := range request.RequestItems {
			response.Responses = map[string][]tableItem{table: f.find(batch.Keys)}
		}
	case "Query":
		if response.Items = f.query(request.ExpressionAttributeValues); !request.ScanIndexForward {
			slices.Reverse(response.Items)
		}
	default:
		f.apply(request.write)
		for _, step := range request.TransactItems {
			f.apply(step.Put)
			f.apply(step.Delete)
		}
	}
	_ = json.MarshalWrite(w, response)
}

func (f *fakeAWS) find(keys []tableItem) (found []tableItem) {
	for _, key := range keys {
		if item, ok := f.items[key.key()]; ok {
			found = append(found, item)
		}
	}
	return found
}

// query reads the range from the values of the store's key condition.
func (f *fakeAWS) query(values tableItem) (found []tableItem) {
	partition, after, before := values[":partition"]["S"], values[":after"]["S"], values[":before"]["S"]
	for _, key := range slices.Sorted(maps.Keys(f.items)) {
		if sort, ok := strings.CutPrefix(key, partition+"\x00"); ok && sort > after && (before == "" || sort < before) {
			found = append(found, f.items[key])
		}
	}
	return found
}

func (f *fakeAWS) apply(w write) {
	delete(f.items, w.Key.key())
	if w.Item != nil {
		f.items[w.Item.key()] = w.Item
	}
}
