package rig

import (
	"math"

	"github.com/go-json-experiment/json"

	"snip/shared/storage/kv/dynamo/attr"
)

type tableItem map[string]struct {
	S, N string
	B    []byte
}

func (item tableItem) key() [2]string {
	return [2]string{item[attr.Partition].S, item[attr.Sort].S}
}

// size is by DynamoDB's rules: names and values, with a number taking a byte for two digits and one more.
func (item tableItem) size() (bytes int) {
	for name, value := range item {
		bytes += len(name) + len(value.S) + len(value.B)
		if value.N != "" {
			bytes += (len(value.N)+1)/2 + 1
		}
	}
	return bytes
}

// step is what a DynamoDB request does to one item or range.
type step struct {
	action         string // IAM's name for it
	TableName      string
	Item, Key      tableItem
	ConsistentRead bool
}

func tableSteps(operation string, body []byte) (steps []step, err error) {
	var request struct {
		step
		TransactItems []map[string]step
		RequestItems  map[string]struct {
			Keys           []tableItem
			ConsistentRead bool
		}
	}
	err = json.Unmarshal(body, &request)
	for _, wrapped := range request.TransactItems {
		for kind, s := range wrapped {
			s.action = kind + "Item"
			steps = append(steps, s)
		}
	}
	for table, batch := range request.RequestItems {
		for _, key := range batch.Keys {
			steps = append(steps, step{action: operation, TableName: table, Key: key, ConsistentRead: batch.ConsistentRead})
		}
	}
	if steps == nil {
		request.action = operation
		steps = []step{request.step}
	}
	return steps, err
}

// meter holds the size of each stored item, on which DynamoDB's bill depends. moto's figures are constants.
type meter map[[2]string]int

func (m meter) bill(call *Call, steps []step, applied bool, body []byte) error {
	units := func(bytes, each int) float64 { return max(1, math.Ceil(float64(bytes)/float64(each))) }
	for _, s := range steps {
		key := s.Key.key()
		if s.Item != nil {
			key = s.Item.key()
		}
		bytes := m[key]
		switch s.action {
		case "Query", "Scan":
			var page struct{ Items []tableItem }
			if err := json.Unmarshal(body, &page); applied && err != nil {
				return err
			}
			for _, item := range page.Items {
				bytes += item.size()
			}
			fallthrough
		case "GetItem", "BatchGetItem":
			share := 0.5
			if s.ConsistentRead {
				share = 1
			}
			call.ReadUnits += share * units(bytes, 4096)
		default:
			call.WriteUnits += units(max(bytes, s.Item.size()), 1024)
			if applied && s.action != "ConditionCheckItem" {
				m[key] = s.Item.size()
			}
		}
	}
	if call.Operation == "TransactWriteItems" {
		call.WriteUnits *= 2
	}
	return nil
}

// RecordBytes returns the size of all that the table holds.
func (r *Rig) RecordBytes() (bytes int) {
	r.cloud.mu.Lock()
	defer r.cloud.mu.Unlock()
	for _, size := range r.cloud.meter {
		bytes += size
	}
	return bytes
}
