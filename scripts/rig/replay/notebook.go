package replay

import (
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"snip/shared/storage/kv/dynamo/attr"
)

// notebook answers as AWS might. Its table gives
// back what was put, checks no condition and finds nothing by range, and its buckets are empty.
type notebook struct {
	mu    sync.Mutex
	items map[string]tableItem
}

type tableItem map[string]map[string]string

func (item tableItem) key() string {
	return item[attr.Partition]["S"] + "\x00" + item[attr.Sort]["S"]
}

type write struct{ Item, Key tableItem }

func (n *notebook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	var request struct {
		write
		TransactItems []struct{ Put, Delete write }
		RequestItems  map[string]struct{ Keys []tableItem }
	}
	switch {
	case r.URL.Query().Has("uploads"):
		_, _ = io.WriteString(w, "<Result><UploadId>upload</UploadId></Result>") // a failure shows in the client
		return
	case operation == "" || json.UnmarshalRead(r.Body, &request) != nil:
		http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
		return
	}

	n.mu.Lock()
	defer n.mu.Unlock()
	var answer struct {
		Item      tableItem              `json:",omitempty"`
		Responses map[string][]tableItem `json:",omitempty"`
	}
	switch operation {
	case "GetItem":
		answer.Item = n.items[request.Key.key()]
	case "BatchGetItem":
		for table, batch := range request.RequestItems {
			answer.Responses = map[string][]tableItem{table: n.find(batch.Keys)}
		}
	default:
		n.apply(request.write)
		for _, step := range request.TransactItems {
			n.apply(step.Put)
			n.apply(step.Delete)
		}
	}
	_ = json.MarshalWrite(w, answer) // a failure shows in the client
}

func (n *notebook) find(keys []tableItem) (found []tableItem) {
	for _, key := range keys {
		if item, ok := n.items[key.key()]; ok {
			found = append(found, item)
		}
	}
	return found
}

func (n *notebook) apply(w write) {
	delete(n.items, w.Key.key())
	if w.Item != nil {
		n.items[w.Item.key()] = w.Item
	}
}
