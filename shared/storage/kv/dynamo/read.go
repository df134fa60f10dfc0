package dynamo

import (
	"context"
	"encoding/base64"
	"math"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/go-json-experiment/json"

	"snip/shared/domain/fault"
	"snip/shared/storage/awsretry"
	"snip/shared/storage/kv"
	"snip/shared/storage/kv/dynamo/attr"
)

// Get implements kv.Store.
func (s *Store) Get(ctx context.Context, read kv.Consistency, keys ...kv.Key) ([]kv.Record, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	items, err := s.getItems(ctx, read == kv.Strong, keys)
	if err != nil {
		return nil, err
	}
	found, err := decodeAll(items)
	if err != nil {
		return nil, err
	}
	byKey := make(map[kv.Key]kv.Record, len(found))
	for _, record := range found {
		byKey[record.Key] = record
	}
	records := make([]kv.Record, len(keys))
	for i, key := range keys {
		records[i] = byKey[key]
		records[i].Key = key
	}
	return records, nil
}

// getItems returns the items that exist, in any order.
func (s *Store) getItems(ctx context.Context, consistent bool, keys []kv.Key) (items []attributes, err error) {
	if len(keys) == 1 {
		out, err := awsretry.Call(ctx, s.guard, s.timeout, s.client().GetItem,
			&dynamodb.GetItemInput{TableName: s.table, Key: encodeKey(keys[0]), ConsistentRead: &consistent})
		if err != nil || len(out.Item) == 0 {
			return nil, err
		}
		return []attributes{out.Item}, nil
	}

	wanted := make([]attributes, len(keys))
	for i, key := range keys {
		wanted[i] = encodeKey(key)
	}
	err = s.guard.Do(ctx, s.timeout, func(ctx context.Context) error {
		out, err := s.client().BatchGetItem(ctx, &dynamodb.BatchGetItemInput{
			RequestItems: map[string]types.KeysAndAttributes{*s.table: {Keys: wanted, ConsistentRead: &consistent}},
		})
		if err != nil {
			return err
		}
		items = append(items, out.Responses[*s.table]...)
		if wanted = out.UnprocessedKeys[*s.table].Keys; len(wanted) > 0 {
			return awsretry.ErrThrottled
		}
		return nil
	})
	return items, err
}

// Query implements kv.Store.
func (s *Store) Query(ctx context.Context, q kv.Query) ([]kv.Record, error) {
	if q.Before != "" && q.After >= q.Before {
		return nil, nil // DynamoDB rejects such a range
	}
	condition, values, onBounds := keyCondition(q)
	in := &dynamodb.QueryInput{
		TableName: s.table, ConsistentRead: new(true), ScanIndexForward: new(!q.Descending),
		KeyConditionExpression: &condition, ExpressionAttributeValues: values,
	}
	var records []kv.Record
	for {
		in.Limit = pageLimit(q.Limit-len(records), onBounds)
		page, err := awsretry.Call(ctx, s.guard, s.timeout, s.client().Query, in)
		if err != nil {
			return nil, err
		}
		found, err := decodeAll(page.Items)
		if err != nil {
			return nil, err
		}
		for _, record := range found {
			if sort := record.Key.Sort; onBounds == 0 || sort != q.After && sort != q.Before {
				records = append(records, record)
			}
		}
		// Only a missing next key ends the range: a page may be short, or empty.
		if len(records) >= q.Limit || len(page.LastEvaluatedKey) == 0 {
			return records[:min(len(records), q.Limit)], nil
		}
		in.ExclusiveStartKey = page.LastEvaluatedKey
	}
}

// keyCondition also returns how many records it may match that lie on q's bounds,
// since DynamoDB's only condition with two bounds includes them.
func keyCondition(q kv.Query) (condition string, values attributes, onBounds int) {
	values = attributes{":partition": text(q.Partition)}
	if q.After != "" {
		values[":after"], condition = text(sortPrefix+q.After), " > :after"
	}
	if q.Before != "" {
		values[":before"], condition = text(sortPrefix+q.Before), " < :before"
	}
	if q.After != "" && q.Before != "" {
		condition, onBounds = " BETWEEN :after AND :before", 2
	}
	if condition != "" {
		condition = " AND " + attr.Sort + condition
	}
	return attr.Partition + " = :partition" + condition, values, onBounds
}

func pageLimit(wanted, extra int) *int32 {
	return new(int32(min(wanted, math.MaxInt32-extra) + extra))
}

// Scan implements kv.Store.
func (s *Store) Scan(ctx context.Context, cursor string, limit int) ([]kv.Record, string, error) {
	in := &dynamodb.ScanInput{TableName: s.table, ConsistentRead: new(true), Limit: pageLimit(limit, 0)}
	if cursor != "" {
		var after kv.Key
		encoded, err := base64.RawURLEncoding.DecodeString(cursor)
		if err != nil || json.Unmarshal(encoded, &after) != nil || after.Partition == "" {
			return nil, "", fault.InField("cursor", "it is not one that this service gave out")
		}
		in.ExclusiveStartKey = encodeKey(after)
	}
	page, err := awsretry.Call(ctx, s.guard, s.timeout, s.client().Scan, in)
	if err != nil {
		return nil, "", err
	}
	records, err := decodeAll(page.Items)
	if err != nil || len(page.LastEvaluatedKey) == 0 {
		return records, "", err
	}
	last, err := decodeKey(page.LastEvaluatedKey)
	if err != nil {
		return nil, "", err
	}
	encoded, err := json.Marshal(last)
	return records, base64.RawURLEncoding.EncodeToString(encoded), err
}
